"""Site watches: crawl again, and tell which pages came, went and changed."""
