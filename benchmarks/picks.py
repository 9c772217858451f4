"""Click in the selection assistant on real pages, and run each resulting rule in the engine.

The pages link to live hosts. The server here fetches none of their styles or images, and Chromium resolves no name.
"""

import random
import tempfile
from pathlib import Path
from unittest import mock

from common import arguments, content_type
from playwright.sync_api import sync_playwright
from servers import nginx

import pagehound
from pagehound.fetch.browser_setup import installed_chromium
from pagehound.page.text import text_of
from pagehound.web.mirror import NUMBER, numbered
from pagehound.web.problems import not_found
from pagehound.web.server import Listening, Server
from pagehound.web.snapshots import Snapshot

FLAGS = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
AIM = """(body, [attribute, share]) => {
  const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim().length > 2);
  const all = [...body.querySelectorAll(`[${attribute}]`)].filter((each) => hasText(each) && each.checkVisibility());
  const start = Math.floor(share * all.length);
  for (const element of [...all.slice(start), ...all.slice(0, start)]) {
    element.scrollIntoView({ block: "center", behavior: "instant" });
    const box = element.getClientRects()[0];
    const [x, y] = box ? [box.x + Math.min(box.width / 2, 8), box.y + box.height / 2] : [-1, -1];
    if (body.ownerDocument.elementFromPoint(x, y) !== element) continue;
    return [Number(element.getAttribute(attribute)), x, y, element.textContent];
  }
}"""


def pick(tab, share):
    """Click a text this far through the page. Gives its element's number, its text in Chromium, and the new rule."""
    tab.get_by_role("button", name="Pick a value…").click()
    tab.locator("#frame").wait_for()
    tab.wait_for_function("() => document.querySelector('#frame').contentDocument.readyState === 'complete'")
    number, x, y, text = tab.frame_locator("#frame").locator("body").evaluate(AIM, [NUMBER, share])
    frame = tab.locator("#frame").bounding_box()
    tab.mouse.click(frame["x"] + x, frame["y"] + 1 + y)
    tab.get_by_role("button", name="Use this selector").click()
    rule = tab.locator(".rule").last
    css = rule.get_by_role("textbox", name="Selector").input_value()
    return number, text, {"css": css, "limit": rule.locator("[data-key=limit]").input_value() or "all"}


def is_right(body, noscript, number, shown, rule):
    page = pagehound.Page(body, content_type=content_type(body))
    tree = page.tree(noscript=noscript)
    element = numbered(tree)[number]
    value = pagehound.Template.from_dict({"fields": {"a": rule}, "noscript": noscript}).extract(page).fields["a"]
    own_words = next(child.text.split() for child in element.children if child.text.strip() and not child.children)
    same_element = tree.select_one(rule["css"]) == element and own_words[0] in shown
    return same_element and value == text_of(element, noscript=noscript)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pages", type=int, default=30)
    parser.add_argument("--picks", type=int, default=3, help="on each page")
    parser.add_argument("--seed", type=int, default=1)
    given, right = parser.parse_args(), 0
    chance = random.Random(given.seed)
    files = chance.sample(sorted((given.data / "pages").iterdir()), given.pages)
    with (
        mock.patch.object(Snapshot, "asset_request", side_effect=not_found("network here")),
        tempfile.TemporaryDirectory() as folder,
        pagehound.open(Path(folder, "store.db")) as hound,
        Server(hound, Listening(port=0), print, {}) as server,
        nginx(folder, directives="location /utf8/ { charset utf-8; }") as (origin,),
        sync_playwright() as playwright,
    ):
        tab = playwright.chromium.launch(executable_path=installed_chromium(), args=FLAGS).new_page()
        tab.set_default_timeout(120_000)
        tab.on("dialog", lambda leaving: leaving.accept())
        tab.goto(f"{server.url}/login?token={server.service.keys.token}")
        for number, file in enumerate(files):
            body = file.read_bytes()
            path = Path(folder, "utf8" if "utf-8" in content_type(body) else "other", f"{number}.html")
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(body)
            tab.goto(f"{server.url}/new?url={origin}/{path.parent.name}/{path.name}")
            for _ in range(given.picks):
                element, shown, rule = pick(tab, chance.random())
                fits = is_right(body, tab.locator("[data-key=noscript]").is_checked(), element, shown, rule)
                right += fits
                print("ok   " if fits else "WRONG", file.name[:40], rule["css"][:80])
    print(f"{right} of {len(files) * given.picks} picks on {len(files)} pages match the clicked element")
    raise SystemExit(right < len(files) * given.picks)


if __name__ == "__main__":
    main()
