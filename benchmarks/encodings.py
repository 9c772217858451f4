"""`Page.encoding` on html5lib's encoding tests and on chardet's pages that declare no encoding."""

import re
import sys

from common import arguments

from pagehound.page import Page

# What browsers mean by these labels, under Python's names.
CODECS = {"windows-949": "cp949", "Shift-JIS": "cp932"}


def declared_cases(folder):
    for path in sorted(folder.glob("*.dat")):
        cases = re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes(), re.DOTALL)
        for number, (body, expected) in enumerate(cases, 1):
            page = Page(body, content_type="text/html")
            yield f"{path.name} case {number}", page, page.encoding.lower() == expected.decode().lower()


def undeclared_cases(folder):
    """Several encodings can give the same text, so it is the text that has to be right."""
    for path in sorted(folder.glob("undeclared/*")):
        label = re.search(r"__(.+)_with_no_encoding", path.name)[1]
        page = Page(path.read_bytes(), content_type="text/html")
        yield path.name, page, page.source == page.body.decode(CODECS.get(label, label))


def main():
    folder = arguments(__doc__).parse_args().data / "suites" / "encoding"
    cases = [*declared_cases(folder), *undeclared_cases(folder)]
    wrong = [f"{name}: read as {page.encoding}" for name, page, right in cases if not right]
    print(*wrong, f"{len(cases) - len(wrong)} of {len(cases)} right", sep="\n")
    sys.exit(bool(wrong) or not cases)


if __name__ == "__main__":
    main()
