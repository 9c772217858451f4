"""A round of checks on the text of real pages, against urlwatch and changedetection.io.

python benchmarks/watches.py          four kinds of round over HTTP
python benchmarks/watches.py --https  over HTTPS, from many hosts that each take 200 ms to answer
"""

import asyncio
import os
import re
import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import peers
import trustme
from common import arguments
from crawl_site import build_site
from monitors import Changedetection, Pagehound, Urlwatch
from servers import loopback_addresses, nginx

HOSTS = 250
LATENCY = 0.2
DIRECTIVES = "charset utf-8; if_modified_since before;"
MAIN = "new bytes, a tenth changed"


class Pages:
    def __init__(self, data, folder, count):
        build_site(data, folder, count + 1)
        self.paths = {f"w{number}": folder / "p" / f"{number}.html" for number in range(1, count + 1)}
        self._edition = 0

    def rewrite(self, one_in):
        """Give every page new bytes, and one in `one_in` new words. Gives the names of those."""
        self._edition += 1
        changed = set(list(self.paths)[self._edition % one_in :: one_in])
        for name, path in self.paths.items():
            body = re.sub(rb"<!--\d+-->$|$", b"<!--%d-->" % self._edition, path.read_bytes(), count=1)
            if name in changed:
                body = re.sub(rb"(<p>Copy \d+, lot )\w+", rb"\g<1>%d" % self._edition, body, count=1)
            path.write_bytes(body)
        return changed

    def touch(self):
        """The same bytes with a new date, so that no 304 is sent."""
        for path in self.paths.values():
            path.touch()
        return set()


@contextmanager
def slow_https(folder, root):
    """nginx asks a server that does nothing but wait, before it sends each page."""

    async def wait(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        await asyncio.sleep(LATENCY)
        writer.write(b"HTTP/1.0 204 No Content\r\n\r\n")
        writer.close()

    loop, authority = asyncio.new_event_loop(), trustme.CA()
    port = loop.run_until_complete(asyncio.start_server(wait, "127.0.0.1", 0, backlog=4096)).sockets[0].getsockname()[1]
    threading.Thread(target=loop.run_forever, daemon=True).start()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(*loopback_addresses(HOSTS)).private_key_and_cert_chain_pem.write_to_path(folder / "key.pem")
    os.environ["SSL_CERT_FILE"] = os.environ["REQUESTS_CA_BUNDLE"] = str(folder / "ca.pem")
    delay = f"location /p/ {{ auth_request /wait; }} location = /wait {{ proxy_pass http://127.0.0.1:{port}; }}"
    with nginx(root, HOSTS, DIRECTIVES + delay, tls=folder / "key.pem") as origins:
        yield origins


def start_monitors(stack, folder, urls, given):
    """Each monitor with the names that it watches, after its baseline."""
    monitors = {}
    for kind, job, count in (
        (Pagehound, {}, len(urls)),
        (Urlwatch, {"filter": ["html2text"]}, len(urls)),
        (Changedetection, {}, given.changedetection),
    ):
        if kind is Pagehound or (count and not given.alone):
            (home := folder / kind.name).mkdir()
            jobs = {name: job | {"url": url} for name, url in list(urls.items())[:count]}
            monitor = kind(home, jobs)
            if kind is Changedetection:
                stack.enter_context(monitor)
            else:
                print(f"first round: {kind.name} {monitor.round().seconds:.2f} s")
            monitors[monitor] = set(jobs)
    return monitors


def compare(title, prepare, monitors, runs):
    rounds = {monitor: [] for monitor in monitors}
    for _ in range(runs):
        changed = prepare()
        time.sleep(3)  # a page's date is trusted only once it is a little old
        for monitor, names in monitors.items():
            os.sync()  # or a side's commits would wait for what was written before its turn
            rounds[monitor].append(done := monitor.round())
            if wrong := done.changed ^ (changed & names):
                print(f"  {monitor.name} judged {len(wrong)} of {len(names)} pages wrongly, such as {min(wrong)}")
                if isinstance(monitor, Pagehound):
                    raise SystemExit(1)
    print(title)
    ours = None
    for monitor, names in monitors.items():
        seconds = statistics.median(done.seconds for done in rounds[monitor])
        ours = ours or seconds / len(names)
        memory = max(done.peak_bytes for done in rounds[monitor]) / 1e6
        share = max(done.peak_share for done in rounds[monitor]) / 1e6
        ratio = seconds / len(names) / ours
        print(f"  {monitor.name:19}{len(names):6,} watches {seconds:7.2f} s {ratio:6.1f}x per watch", end="")
        print(f" {memory:5.0f} MB ({share:.0f} with shared pages counted once)")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--watches", type=int, default=5000)
    parser.add_argument("--changedetection", type=int, default=5000, help="the most watches that it gets")
    parser.add_argument("--runs", type=int, default=3, help="of the main round; the others run once")
    parser.add_argument("--https", action="store_true")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    given = parser.parse_args()
    if not given.alone:
        print(*(f"{name} {peers.version(name)}" for name in ("urlwatch", "changedetection.io")), sep=", ")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pages = Pages(given.data, folder / "site", given.watches)
        server = slow_https(folder, folder / "site") if given.https else nginx(folder / "site", 16, DIRECTIVES)
        origins = stack.enter_context(server)
        urls = {
            name: f"{origins[index % len(origins)]}/p/{path.name}"
            for index, (name, path) in enumerate(pages.paths.items())
        }
        monitors = start_monitors(stack, folder, urls, given)
        compare(MAIN, lambda: pages.rewrite(10), monitors, given.runs)
        if not given.https:
            compare("same bytes", pages.touch, monitors, 1)
            compare("304", set, monitors, 1)
            compare("all changed", lambda: pages.rewrite(1), monitors, 1)


if __name__ == "__main__":
    main()
