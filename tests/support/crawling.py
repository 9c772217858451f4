"""Small sites to crawl."""

from support.site import Reply


def links(*hrefs):
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def moved(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def text(body, status=200):
    return Reply(body, status, content_type="text/plain")


def urlset(*urls, root="urlset", item="url"):
    items = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def asked(site):
    return [request.path for request in site.seen]


class Endless(dict):
    """Set as a site's `pages`: any path that has no page of its own gets `page(path)`."""

    def __init__(self, page):
        super().__init__({"/robots.txt": text("", 404), "/sitemap.xml": text("", 404)})
        self._page = page

    def get(self, path, default=None):
        return self[path] if path in self else self._page(path)
