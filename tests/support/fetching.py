"""Fetching a page to its end, as the pipeline does, with a name server and a "public" address of our own."""

import asyncio
import socket

from pagehound.fetch.client import Fetcher
from pagehound.fetch.messages import Again, Request
from pagehound.fetch.options import FetchOptions

PUBLIC = "127.0.0.2"
NAMES = {"public.test": [PUBLIC], "inner.test": ["127.0.0.1"], "www.inner.test": ["127.0.0.1"]}
_REQUEST_KEYS = set(Request.__struct_fields__)


def lookup(name):
    if name not in NAMES:
        raise socket.gaierror(socket.EAI_NONAME, "not known")
    return NAMES[name]


class Fetching:
    """`fetching(url, retries=0, follow=False)` takes options and Request fields alike. It never sleeps."""

    def __init__(self, **settings):
        self._runner = asyncio.Runner()
        self.run = self._runner.run
        self.fetcher = Fetcher(**{"lookup": lookup, "is_public": lambda ip: str(ip) == PUBLIC} | settings)
        self.agains = []

    def __call__(self, url, **settings):
        return self.run(self.page(url, **settings))

    async def page(self, url, **settings):
        fields = {key: settings.pop(key) for key in _REQUEST_KEYS & set(settings)}
        result = await self.fetcher.step(Request(url, FetchOptions(**settings), **fields))
        while isinstance(result, Again):
            self.agains.append(result)
            result = await self.fetcher.step(result.request)
        return result

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.fetcher.close())
        self._runner.close()
