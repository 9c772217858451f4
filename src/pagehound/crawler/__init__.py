"""Crawls: frontier, scope, robots.txt, sitemaps and built-in checks."""
