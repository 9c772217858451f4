import pytest

from pagehound.pipeline.pool import Pool


@pytest.fixture(scope="session")
def pool():
    """Shared, since workers take longer to start than a small site takes to crawl."""
    with Pool(2) as workers:
        yield workers


@pytest.fixture
def crawls(hound):
    return hound.crawls


@pytest.fixture
def crawl(crawls, site, pool):
    """Crawl the site to its end, and give the stored records by path."""

    def run(template=None, *, start="/", name="site", **settings):
        url = site.url(start) if isinstance(start, str) else start
        crawls.start(url, template, name=name, pool=pool, **settings).wait()
        records = list(crawls.results(name).records())
        by_path = {record.url.removeprefix(site.origin): record for record in records}
        assert len(by_path) == len(records) == crawls.status(name).pages
        return by_path

    return run
