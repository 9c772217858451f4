"""Install Pagehound as a user would, from a wheel and from the git repository, and run it outside the checkout.

python scripts/check_package.py [PYTHON...]    by default with this interpreter
"""

import re
import shutil
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_MEGABYTES = 150
UV = [shutil.which("uv", path=Path(sys.executable).parent) or "uv", "--quiet", "--system-certs"]


def install(python, source, home):
    subprocess.run([*UV, "venv", "--python", python, home], check=True)
    subprocess.run([*UV, "pip", "install", "--python", home, "--compile-bytecode", source], check=True)
    return home / ("Scripts" if sys.platform == "win32" else "bin") / "pagehound"


def try_out(program, folder):
    demo = subprocess.run([program, "demo"], cwd=folder, check=True, capture_output=True, encoding="utf-8")
    if "19.9 → 17.5" not in demo.stdout:
        sys.exit(f"the demo reported no change:\n{demo.stdout}")
    command = [program, "serve", "--port", "0", "--store", folder / "store.db"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            port = next(found[1] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
            for path in ("/healthz", "/login"):
                connection = HTTPConnection("127.0.0.1", int(port))
                connection.request("GET", path)
                if (status := connection.getresponse().status) != 200:
                    sys.exit(f"{path} answered {status}")
        finally:
            server.terminate()


def main(*pythons):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
        sources = {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for number, python in enumerate(pythons or [sys.executable]):
            for kind, source in sources.items():
                home = folder / f"{kind}{number}"
                try_out(install(python, source, home), home)
                size = sum(path.lstat().st_size for path in home.rglob("*") if not path.is_dir()) / 1e6
                print(f"{python}, from {kind}: demo and serve work; {size:.0f} MB with bytecode")
                if size >= MAX_MEGABYTES:
                    sys.exit(f"the base install must stay under {MAX_MEGABYTES} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
