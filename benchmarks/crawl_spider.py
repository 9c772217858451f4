"""Scrapy's side of the crawl benchmark: the same rules as crawl.py. Run it with a start URL and an output file."""

import re
import sys
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

START, OUTPUT = sys.argv[1:]
SITE = "{0.scheme}://{0.netloc}/".format(urlsplit(START))
YEAR = re.compile(r"Copyright (\d{4})")


class Spider(scrapy.Spider):
    name = "benchmark"

    async def start(self):
        yield scrapy.Request(START)

    def parse(self, response):
        if response.status != 200 or not isinstance(response, HtmlResponse):
            yield {"url": response.url, "status": response.status}
            return
        yield {
            "url": response.url,
            "status": response.status,
            "title": response.css("title").xpath("normalize-space()").get(),
            "headings": response.css("h2").xpath("normalize-space()").getall(),
            "description": response.xpath("//meta[@name='description']/@content").get(),
            "images": response.css("img::attr(src)").getall(),
            "year": first_year(response),
            "analytics": "google-analytics" in response.text.lower(),
        }
        for href in dict.fromkeys(href.partition("#")[0] for href in response.css("a::attr(href)").getall()):
            if (url := response.urljoin(href.strip())).startswith(SITE):
                yield scrapy.Request(url)


def first_year(response):
    return found[1] if (found := YEAR.search(response.text)) else None


process = CrawlerProcess(
    {
        "FEEDS": {OUTPUT: {"format": "jsonlines", "overwrite": True}},
        "COOKIES_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
    }
)
process.crawl(Spider)
process.start()
