import pytest

from pagehound.errors import PageError
from pagehound.page import Page

FONT = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<33><33>]"


def pdf(*texts, trailer=""):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(texts)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(texts)}>>"]
    for text in texts:
        stream = "BT /F 12 Tf 14 TL 20 200 Td " + "".join(f"({line})' " for line in text.splitlines()) + "ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]{FONT}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def test_the_text_of_every_page():
    page = Page(pdf("Price list\nLamp <17.50>", "Second page"), content_type="application/octet-stream")
    assert page.source == page.text() == "Price list\nLamp <17.50>\nSecond page"
    assert page.tree().select_one("pre").text == page.source


def test_a_hyphen_at_the_end_of_a_line_leaves_no_stray_character():
    assert Page(pdf("an exam-\nple")).text() == "an example"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (pdf("a", trailer=LOCK), "encrypted"),
        (pdf("a")[:90], "damaged"),
        (b"", "damaged"),
        (pdf(""), "no text"),
    ],
)
def test_refusals_name_their_cause(body, cause):
    with pytest.raises(PageError, match=cause):
        Page(body, content_type="application/pdf").text()
