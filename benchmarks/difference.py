"""How long the difference of two large pages takes, and how much of the new page it marks."""

import argparse
import random
import sys

from common import median_seconds

from pagehound.compare.text import difference


def cases(count):
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def prose():
        words = rng.choices(vocabulary, weights, k=count * 10)
        return [" ".join(words[start : start + 10]) + "." for start in range(0, len(words), 10)]

    def table():
        return [f"Item {row} costs ${rng.randrange(100_000) / 100:.2f} in stock" for row in range(count)]

    def chinese():
        return ["".join(chr(0x4E00 + rng.randrange(2000)) for _ in range(20)) + "。" for _ in range(count)]

    page = prose()
    edited = [line.replace(" ", " new ", 1) if rng.random() < 0.01 else line for line in page]
    yield "one line in a hundred edited", page, edited
    yield "reordered", page, rng.sample(page, count)
    yield "reversed", page, page[::-1]
    yield "wholly rewritten", page, prose()
    yield "wholly rewritten, Chinese", chinese(), chinese()
    yield "a cell changed in every row", table(), table()
    yield "two lines, repeated at random", *(rng.choices(["yes", "no"], k=count) for _ in range(2))
    yield "all on one line, edited", [" ".join(page)], [" ".join(edited)]
    yield "all on one line, rewritten", [" ".join(page)], [" ".join(prose())]
    yield "only the line breaks moved", page, [" ".join(page)]


def measure(name, old, new, runs):
    spans = difference(old, new)
    if "".join(span.text for span in spans if span.kind != "removed") != new:
        sys.exit(f"{name}: the spans do not make up the new text")
    if "".join(span.text for span in spans if span.kind != "added").split() != old.split():
        sys.exit(f"{name}: the spans do not make up the old text")
    marked = sum(len(span.text) for span in spans if span.kind == "added") / len(new)
    print(f"{name:32} {median_seconds(lambda: difference(old, new), runs):6.2f} s {marked:7.1%} marked")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name, old, new in cases(options.lines):
        measure(name, "\n".join(old), "\n".join(new), options.runs)


if __name__ == "__main__":
    main()
