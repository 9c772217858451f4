"""What people do, in real Chromium."""

import csv
import json

import openpyxl
import pytest
from playwright.sync_api import expect
from support.workers import until

from pagehound.demo.shop import Shop

PRICE = {"fields": {"price": {"css": ".price", "limit": 1, "as": "price"}}}


@pytest.fixture
def shop():
    with Shop() as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def paste(page, url):
    page.get_by_label("Address of a page to watch").fill(url)


def click_in_frame(page, selector, index=0, **options):
    page.frame_locator("#frame").locator(selector).nth(index).click(**options)


def test_a_whole_page_takes_two_actions_and_its_change_shows_up_live(serve, visit, shop):
    api = serve(scheduler=True)
    page = visit(api)
    paste(page, shop.url + "terms")
    press(page, "Watch the whole page")
    expect(page.locator("#text")).to_contain_text("within 30 days")
    shop.change()
    api.ok("POST", "bulk", {"action": "check", "matching": {}})
    expect(page.locator("#text ins")).to_have_text("14")
    expect(page.locator("#text del")).to_have_text("30")
    page.get_by_role("link", name="Side by side").click()
    expect(page.locator("#text .changed")).to_contain_text(["within 30 days", "within 14 days"])
    page.get_by_role("link", name="Changes only").click()
    expect(page.locator("#text")).not_to_contain_text("Lamp shop")
    assert api.ok("GET", "watches?state=unread")["total"] == 0


def test_a_live_update_does_not_cancel_a_navigation(serve, visit, shop):
    api = serve()
    page, held = visit(api), {}
    home = page.url
    page.goto("/templates")
    page.route("**/watches/*", lambda route: held.update(navigation=route))
    page.route(home, lambda one: one.continue_() if one.request.is_navigation_request() else held.update(update=one))
    page.goto(home)
    until(lambda: page.wait_for_timeout(50) or "update" in held)
    paste(page, shop.url + "terms")
    press(page, "Watch the whole page")
    until(lambda: page.wait_for_timeout(50) or "navigation" in held)
    held["update"].fulfill(response=held["update"].fetch())  # it has no welcome any more, which calls for a reload
    page.wait_for_timeout(500)
    held["navigation"].continue_()
    page.wait_for_url("**/watches/*")
    expect(page.get_by_role("heading", level=1)).to_contain_text("terms")


def test_a_price_watch_with_an_alert_takes_five_actions(serve, visit, shop, site):
    site["/hook"] = "ok"
    api = serve(scheduler=True)
    page = visit(api)
    paste(page, shop.url + "desk-lamp")
    press(page, "Pick parts…")
    click_in_frame(page, ".price")
    page.locator("#assistant").get_by_label("Send alerts to").fill(site.url("/hook"))
    press(page, "Watch this")
    expect(page.locator(".figure")).to_have_text("19.90")
    shop.change()
    press(page, "Check now")
    expect(page.locator("#text ins")).to_have_text("17.50")
    expect(page.get_by_role("img", name="price over time: lowest 17.50, highest 19.90")).to_be_visible()
    expect(page.get_by_text("undelivered")).to_be_hidden()
    assert json.loads(site.seen[0].body)["message"] == "price: 19.9 → 17.5"


def test_a_group_with_two_fields_is_picked(serve, visit, shop):
    api = serve(scheduler=True)
    page = visit(api)
    page.goto("/new")
    page.get_by_label("Address", exact=True).fill(shop.url)
    press(page, "Pick a list…")
    click_in_frame(page, ".stock", 1)
    expect(page.locator("#match-count")).to_have_text("3 matches")
    press(page, "Use this selector")
    expect(page.locator("#assistant-title")).to_have_text("Pick a field of the list")
    click_in_frame(page, "h1")
    expect(page.locator("#candidates")).to_contain_text("outside the list's rows")
    click_in_frame(page, ".name", 2)
    expect(page.locator("#matches li")).to_have_text(["Desk lamp", "Floor lamp", "Paper lantern"])
    press(page, "Use, and pick another")
    expect(page.locator("#matches li")).to_have_count(0)
    click_in_frame(page, ".price")
    press(page, "Use this selector")
    expect(page.locator("#preview tbody tr").first.locator("td")).to_have_text(["Desk lamp", "19.9"])
    press(page, "Start watching")
    expect(page.get_by_text("3 rows now")).to_be_visible()
    shop.change()
    press(page, "Check now")
    expect(page.locator("tr.changed ins")).to_have_text("17.50")
    expect(page.locator("tr.added")).to_contain_text("Reading light")
    expect(page.locator("tr.removed")).to_contain_text("Paper lantern")


def test_the_assistant_works_by_keyboard_and_takes_further_examples(api, visit, shop):
    api.hound.add(shop.url, {"fields": {"value": {"css": "h1", "limit": 1}}}, name="a")
    page = visit(api)
    page.goto("/watches/a/edit")
    page.get_by_role("button", name="Pick…").press("Enter")
    expect(page.locator("#matches li")).to_have_text(["All lamps"])
    click_in_frame(page, ".name", 0)
    click_in_frame(page, ".name", 1, modifiers=["Shift"])
    expect(page.locator("#match-count")).to_have_text("3 matches")
    click_in_frame(page, ".name", 2, modifiers=["Alt"])
    expect(page.locator("#match-count")).to_have_text("2 matches")
    page.get_by_role("button", name="Text view").press("Enter")
    page.get_by_label("Find text on the page").fill("sold out")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator("#matches li")).to_have_text(["Sold out"])
    page.locator("#picked-name").press("Enter")
    expect(page.locator("#preview .found")).to_have_text(["Sold out"])


def test_a_crawl_is_searched_extracted_filtered_and_exported(api, visit, shop, tmp_path):
    page = visit(api)
    page.goto("/new-crawl")
    page.get_by_label("Start at").fill(shop.url)
    press(page, "Add a search")
    page.get_by_label("Text to look for").fill("Sold out")
    press(page, "Pick a value…")
    click_in_frame(page, ".price")
    press(page, "Use this selector")
    press(page, "Start the crawl")
    expect(page.get_by_text("Complete", exact=True)).to_be_visible()
    page.get_by_role("link", name="Custom search").click()
    page.get_by_role("link", name="search: yes").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Custom extraction").click()
    page.get_by_label("Condition").fill("prize < 20")
    press(page, "Filter")
    expect(page.get_by_role("alert")).to_contain_text("did you mean 'price'")
    expect(page.get_by_label("Condition")).to_have_value("prize < 20")
    page.get_by_label("Condition").fill("price < 20")
    press(page, "Filter")
    page.get_by_role("link", name="price", exact=True).click()
    expect(page.locator("tbody td:last-child")).to_have_text(["8.50", "19.90", "19.90"])

    for label, file in (("CSV", tmp_path / "a.csv"), ("Excel", tmp_path / "a.xlsx")):
        page.get_by_text("Export this view").click()
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        download.value.save_as(file)
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row[2] for row in rows] == ["price", "8.5", "19.9", "19.9"]
    assert [row[2] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.values] == ["price", 8.5, 19.9, 19.9]


def test_a_bad_form_keeps_what_was_typed_and_marks_the_field(api, visit, site):
    site["/"] = "<p class=price>$5"
    api.hound.add(site.url(), PRICE, name="a", headers={"X-Key": "hidden"}, crawl={"depth": 0}, save="a.csv")
    before = api.hound.dump()["watches"][0]
    page = visit(api)
    page.goto("/watches/a/edit")
    page.get_by_label("Only when").fill("price < 4")
    page.get_by_role("textbox", name="Selector", exact=True).fill("p[[")
    expect(page.get_by_role("textbox", name="Selector", exact=True)).to_have_attribute("aria-invalid", "true")
    page.get_by_role("textbox", name="Selector", exact=True).fill(".price")
    page.get_by_text("Login, headers").click()
    page.get_by_label("Headers").fill("X-Key: ***\nAccept-Language: de")
    page.get_by_label("Retries").fill("many")
    page.get_by_text("Login, headers").click()
    press(page, "Save")
    expect(page.get_by_label("Retries")).to_be_focused()
    expect(page.get_by_role("alert")).to_contain_text("Expected a whole number")
    page.get_by_label("Retries").fill("")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    headers = {"X-Key": "hidden", "Accept-Language": "de"}
    assert api.hound.dump()["watches"] == [before | {"when": "price < 4", "headers": headers}]


def test_the_template_editor_previews_every_kind_of_rule(api, visit, site):
    site["/"] = '<title>Lamp</title><h1>A &lt;b>lamp</h1><script type="application/ld+json">{"sku": "L1"}</script>'
    page = visit(api)
    page.goto("/new-template")
    page.get_by_role("textbox", name="Name").fill("shop")
    page.get_by_label("A page to try it on").fill(site.url())
    page.locator("#rules summary", has_text="More").click()
    press(page, "Edit as YAML")
    page.get_by_label("Template as YAML").fill(
        """fields:
  by_css: {css: title, keep: html}
  by_xpath: {xpath: //title}
  by_regex: {regex: '"sku": "(\\w)', limit: 1}
  by_json: {json: $.sku}
  by_pattern: {pattern: "<h1>{%}</h1>", message: "<B>Now:</B> %1"}
  by_auto: {auto: title, optional: true}
groups:
  heads: {pattern: "<title>{%}</title>", fields: {text: {message: "%1!"}}}
searches: {word: {lacks: LAMP, case: true, in: html}}
remove: [.ad]"""
    )
    expect(page.locator("#preview .rendered")).to_have_text("Now: A <b>lamp")
    expect(page.locator("#preview .rendered b")).to_have_text(["Now:"])
    expected = api.ok("POST", "yaml/template", {"yaml": page.get_by_label("Template as YAML").input_value()})
    press(page, "Back to the form")
    expect(page.locator("#preview .found")).to_contain_text(["<title>Lamp</title>", "Lamp", "L", "L1"])
    expect(page.locator("#preview td")).to_have_text("Lamp!")
    press(page, "Save")
    expect(page.get_by_text("0 watches")).to_be_visible()
    assert api.ok("GET", "templates/shop")["template"] == expected["template"]


def test_noise_is_silenced_and_a_repair_accepted(api, visit, site):
    site["/a"], site["/b"] = "<p>Terms<p>Updated on 3 May 2027", "<h1>Lamp</h1><p>Now <span class=price>$5.00</span>"
    api.hound.add(site.url("/a"), name="a")
    api.hound.add(site.url("/b"), PRICE, name="b")
    api.hound.check()
    site["/a"], site["/b"] = "<p>Terms<p>Updated on 4 May 2027", "<h1>Lamp</h1><p>Now <span class=cost>$5.00</span>"
    api.hound.check()
    page = visit(api)
    page.goto("/watches/a")
    press(page, "This was noise…")
    press(page, "Ignore it")
    expect(page.get_by_text("no longer count")).to_be_visible()
    site["/a"] = "<p>Terms<p>Updated on 5 May 2027"
    assert api.hound.check("a")[0].outcome == "unchanged"
    page.goto("/watches/b")
    press(page, "Find a repair…")
    expect(page.locator("#question")).to_contain_text(".cost gives 5")
    press(page, "Accept")
    expect(page.get_by_text("Rule finds nothing")).to_be_hidden()
    assert api.hound.status("b").health == "ok"


def test_a_live_update_does_not_cancel_a_slow_search(api, visit, site):
    for name in ("apple", "pear"):
        api.hound.add(site.url(), name=name)
    page, held = visit(api), []
    page.route(lambda url: "q=ap" in url, lambda route: held.append(route))
    with page.expect_request(lambda request: "q=ap" in request.url):
        page.get_by_role("searchbox").fill("ap")
    page.wait_for_timeout(2500)  # a live update falls due meanwhile
    held[0].continue_()
    expect(page.locator(".watches li")).to_have_count(1, timeout=10_000)


def test_the_list_is_searched_and_acted_on(api, visit, site):
    for name in ("apple", "apricot", "<b>pear"):
        api.hound.add(site.url(), name=name)
    page = visit(api)
    expect(page.get_by_role("link", name="<b>pear")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("ap")
    expect(page.locator(".watches li")).to_have_count(2)
    page.get_by_label("Select all").check()
    press(page, "Pause")
    expect(page.locator(".watches .badge")).to_have_text(["Paused", "Paused"])
    page.get_by_label("Select apple").check()
    api.hound.add(site.url(), name="grape")
    expect(page.locator(".watches li")).to_have_count(3)
    press(page, "Remove…")
    press(page, "Remove")
    expect(page.locator(".watches .name")).to_have_text(["grape", "apricot"])


def test_an_import_is_shown_before_it_is_stored(api, visit, site):
    page = visit(api)
    page.get_by_role("link", name="Import", exact=True).click()
    jobs = f"name: lamp\nurl: {site.url()}\n---\nname: disk\ncommand: df\n"
    page.get_by_label("A file from another tool").set_input_files(
        {"name": "urls.yaml", "mimeType": "text/plain", "buffer": jobs.encode()}
    )
    expect(page.locator("#summary")).to_contain_text("1 watch would be created, 0 already here, 1 skipped")
    assert not api.hound.watches()
    press(page, "Import 1 watch")
    expect(page.get_by_role("link", name="lamp")).to_be_visible()
    assert [watch.name for watch in api.hound.watches()] == ["lamp"]


def test_a_fetched_page_keeps_its_styles_and_does_nothing_else(api, visit, site):
    site["/"] = f"""<meta http-equiv=refresh content="0;url=/refreshed"><style>p {{ color: rgb(1, 2, 3) }}</style>
        <script>fetch("{site.url("/script")}")</script><iframe src="/framed"></iframe>
        <body onload="fetch('/onload')"><p><a href="/linked">Link</a></p>
        <form action="/sent"><button>Go</button></form>"""
    page = visit(api)
    paste(page, site.url())
    press(page, "Pick parts…")
    for selector, text in (("a", "Link"), ("button", "Go")):
        click_in_frame(page, selector)
        expect(page.locator("#matches li")).to_have_text([text])
    expect(page.frame_locator("#frame").locator("p")).to_have_css("color", "rgb(1, 2, 3)")
    assert "allow-scripts" not in page.locator("#frame").get_attribute("sandbox")
    assert [request.path for request in site.seen] == ["/"]


def test_a_link_from_elsewhere_makes_the_server_fetch_nothing(api, visit, site):
    page = visit(api)
    page.goto(f"/new?pick=true&url={site.url()}", wait_until="networkidle")
    assert not site.seen


def test_a_watch_file_is_applied_and_other_rules_run_on_the_history(api, visit, site, tmp_path):
    page, file = visit(api), tmp_path / "watches.yaml"
    page.goto("/import")
    for every, told in (("often", "In watches \u203a 1 \u203a every"), ("2h", "1 watch created")):
        file.write_text(f"watches:\n  - {{name: news, url: '{site.url()}', every: {every}}}\n")
        page.get_by_label("A Pagehound watch file").set_input_files(file)
        page.get_by_role("button", name="Apply it").click()
        expect(page.get_by_text(told)).to_be_visible()
    for word in ("Monday", "Friday"):
        site["/"] = f"<h1>{word}</h1>"
        api.ok("POST", "watches/news/check")
    page.goto("/watches/news/replay")
    page.get_by_role("button", name="Pick a value…").click()
    page.frame_locator("#frame").locator("h1").click()
    page.get_by_role("button", name="Use this selector").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    _, first, second = download.value.path().read_text("utf-8-sig").splitlines()
    assert "Monday" in first
    assert "Friday" in second
