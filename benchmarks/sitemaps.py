"""Each file of the sitemap suite is read, or refused with its cause. Nothing is fetched."""

from common import arguments

from pagehound.crawler.sitemaps import read_sitemap
from pagehound.errors import PageError
from pagehound.fetch.messages import Response


def main():
    paths = sorted((arguments(__doc__).parse_args().data / "suites" / "sitemaps").iterdir())
    refused = 0
    for path in paths:
        response = Response(f"http://example.com/{path.name}", 200, body=path.read_bytes())
        try:
            sitemap = read_sitemap(response, False, lambda rule, limit: None)
            print(f"{path.name}: {len(sitemap.pages.urls)} pages, {len(sitemap.sitemaps.urls)} sitemaps")
        except PageError as error:
            refused += 1
            print(f"{path.name}: refused: {error}")
    print(f"{len(paths) - refused} read, {refused} refused")


if __name__ == "__main__":
    main()
