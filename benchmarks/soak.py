"""`pagehound serve` with many one-minute watches, a tenth of them on hosts that never answer.

Lateness runs from a watch's due time in the store to the moment at which nginx has answered its request.
"""

import bisect
import socket
import sqlite3
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import peers
from common import arguments
from crawl_site import build_site
from monitors import Pagehound
from servers import loopback_addresses, nginx

PAGES = 1000
HOSTS = 250
SAMPLE_SECONDS = 10
NEW_BYTES = "charset utf-8; sub_filter '</body>' '<!-- $request_id --></body>';"


def jobs_for(count, origins, silent):
    jobs = {}
    for number in range(count):
        hangs = number % 10 == 0
        origin = silent[number // 10 % len(silent)] if hangs else origins[number % len(origins)]
        url = f"{origin}/p/{number % PAGES + 1}.html?w{number}"
        jobs[f"w{number}"] = {"url": url, "every": "1m", "tags": ["silent" if hangs else "healthy"]}
    return jobs


def watch_server(command, store, minutes):
    """Gives each healthy watch's due times, and the server's memory over time."""
    dues, memory, end = set(), [], time.time() + 60 * minutes
    with subprocess.Popen(
        [*command, "serve", "--port", "0"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        while time.time() < end:
            with closing(sqlite3.connect(store)) as connection:
                dues.update(connection.execute("SELECT name, due_at FROM watches WHERE tags LIKE '%healthy%'"))
            time.sleep(SAMPLE_SECONDS)
            memory.append(peers.resident_bytes(server.pid) / 1e6)
        server.terminate()
    return [(name, due) for name, due in dues if due < end - SAMPLE_SECONDS], memory


def lateness(dues, log):
    requests = defaultdict(list)
    for line in log.read_text().splitlines():
        moment, uri = line.split()
        requests[uri.partition("?")[2]].append(float(moment))
    for name, due in dues:
        later = requests[name][bisect.bisect(requests[name], due - 0.01) :]
        yield later[0] - due if later else float("inf")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--watches", type=int, default=10_000)
    parser.add_argument("--minutes", type=float, default=15)
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        build_site(given.data, folder / "site", PAGES + 1)
        log = folder / "access.log"
        origins = stack.enter_context(nginx(folder / "site", HOSTS, f"{NEW_BYTES} access_log {log} timed;"))
        deaf = [stack.enter_context(socket.create_server((address, 0))) for address in loopback_addresses(HOSTS)]
        silent = ["http://{}:{}".format(*server.getsockname()) for server in deaf]
        hound = Pagehound(folder, jobs_for(given.watches, origins, silent))
        hound.round("--tag", "healthy")
        dues, memory = watch_server(hound.command, folder / "store.db", given.minutes)
        late = sorted(lateness(dues, log))
    punctual = sum(seconds <= 5 for seconds in late) / len(late)
    print(f"{len(late):,} healthy checks: {punctual:.2%} within 5 s of due;", end=" ")
    print(f"median {late[len(late) // 2]:.2f} s, 99th percentile {late[len(late) * 99 // 100]:.2f} s")
    print("MB in all processes, minute by minute:", *(f"{size:.0f}" for size in memory[5::6]))


if __name__ == "__main__":
    main()
