"""The demo shop: a catalogue, a page for each product, and terms."""

import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple, Self

_STYLE = """body{font:17px/1.5 system-ui;max-width:46rem;margin:2rem auto;padding:0 1rem;color:#223}
a{color:#a4480b}nav a{margin-right:1rem}ul{padding:0;display:grid;gap:.6rem}
.product{display:flex;gap:1rem;padding:.8rem 1rem;border:1px solid #ddd;border-radius:8px}
.product a{flex:1}.price{font-weight:700}.stock,footer{color:#556}"""


class Product(NamedTuple):
    sku: str
    name: str
    price: str
    stock: str = "In stock"


class Shop:
    """Serves on a free loopback port for as long as it is entered."""

    def __init__(self) -> None:
        self.products = [
            Product("desk-lamp", "Desk lamp", "19.90"),
            Product("floor-lamp", "Floor lamp", "64.00"),
            Product("paper-lantern", "Paper lantern", "8.50", "Sold out"),
        ]
        self.return_days = 30
        self._visits = 0
        shop = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                page = shop.page(self.path)
                self.send_response(200 if page else 404)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write((page or "Not found").encode())

            def log_message(self, format: str, *args: object) -> None:
                """The tour's output is the commands' own."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def change(self) -> None:
        """A price falls, a product goes, another comes, and the terms get worse."""
        desk, floor, _ = self.products
        self.products = [desk._replace(price="17.50"), floor, Product("reading-light", "Reading light", "24.00")]
        self.return_days = 14

    def page(self, path: str) -> str | None:
        if path == "/":
            cards = "\n".join(
                f'<li class="product" data-sku="{item.sku}"><a class="name" href="/{item.sku}">{escape(item.name)}</a> '
                f"{_offer(item)}</li>"
                for item in self.products
            )
            return self._framed("All lamps", f"<ul>\n{cards}\n</ul>")
        if path == "/terms":
            terms = f"<p>We ship in two days.</p><p>You may return any lamp within {self.return_days} days.</p>"
            return self._framed("Terms", terms)
        item = next((item for item in self.products if path == f"/{item.sku}"), None)
        return item and self._framed(item.name, f"<p>{_offer(item)}</p><button>Add to basket</button>")

    def _framed(self, title: str, content: str) -> str:
        self._visits += 1  # as on a real site, the bytes are never the same twice
        return f"""<!doctype html>
<html lang="en"><head><title>{escape(title)} - Lamp shop</title><style>{_STYLE}</style>
<script>window.visit = {self._visits}</script></head>
<body><nav><a href="/">Lamp shop</a> <a href="/terms">Terms</a></nav>
<main><h1>{escape(title)}</h1>
{content}
</main><footer>A shop that exists only for Pagehound's demo.</footer></body></html>"""


def _offer(item: Product) -> str:
    return f'<span class="price">€{item.price}</span> <span class="stock">{item.stock}</span>'
