"""How often CSS and XPath rules agree with what Chromium matched on the real pages."""

import copy
import json
import sys

from common import arguments, content_type

from pagehound import ConfigError, Page, Template
from pagehound.rules.finders import finder_for
from pagehound.rules.scope import Scope

TARGET = 0.999


def squeezed(values):
    return [text for value in values if (text := "".join(value.split()))]


def answer(page, case):
    """Chromium's answers are `textContent`, so this takes the rule's own matches, before their visible text."""
    rule = {key: case[key] for key in ("css", "xpath", "attr") if case.get(key)}
    template = Template.from_dict({"fields": {"f": rule}})
    if "attr" in rule:
        return template.extract(page).fields["f"]
    matches = finder_for(template.spec.fields["f"]).find(Scope(template.reading(page)), None)
    return [text_content(match) for match in matches]


def text_content(element):
    """The engine's own `text` includes what is inside a <template>, and `textContent` does not."""
    if element.select_one("template") is None:
        return element.text
    return copy.deepcopy(element).remove("template").text


def main():
    data = arguments(__doc__).parse_args().data
    total = agreed = 0
    for line in (data / "browser-answers.jsonl").read_text("utf-8").splitlines():
        entry = json.loads(line)
        body = (data / "pages" / entry["page"]).read_bytes()
        page = Page(body, content_type=content_type(body))
        for case in entry["cases"]:
            try:
                right = squeezed(answer(page, case)) == squeezed(case["values"])
            except ConfigError:
                right = False
            total, agreed = total + 1, agreed + right
            if not right:
                print("differs:", entry["page"], case.get("css") or case["xpath"])
    print(f"{agreed:,} of {total:,} agree: {agreed / total:.3%}")
    return agreed / total < TARGET


if __name__ == "__main__":
    sys.exit(main())
