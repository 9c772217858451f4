import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound import ConfigError, Template
from pagehound.config.yamlfile import from_yaml, to_yaml

CLEAN = (
    "fields:\n  café: {css: h1, limit: 1, optional: true}\nsearches:\n  cost: {contains: 19.90}\n  no: {lacks: no}\n"
)


def load(tmp_path, content):
    path = tmp_path / "t.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Template.load(path).to_dict()


def test_scalars_keep_their_spelling(tmp_path):
    assert load(tmp_path, CLEAN)["searches"] == {"cost": {"contains": "19.90"}, "no": {"lacks": "no"}}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("fields", "Fields").replace("css", "CSS").replace("true", "Yes"),
        f"# My shop\n\n---\n{CLEAN}\n\n---\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CLEAN)


BOMB = "a: &a [x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("fields:\n  a: h1\n  b:\n    css: p\n    limt: 1\n", 5, "did you mean 'limit'"),
        ("fields:\n  a: h1\n  b: {css: 'p['}\n", 3, "invalid CSS"),
        ("fields:\n  a: #price\n", 2, "starts with #"),
        ("fields:\n  a: {css: h1, h2}\n", 2, "holds a comma"),
        ("fields:\n  a: h1\n  a: h2\n", 3, "given twice"),
        ("fields:\n\ta: h1\n", 2, "not tabs"),
        ("```yaml\nfields: {a: h1}\n```\n", 1, "remove the ```"),
        ("fields:\n  a:\xa0h1\n  b: h2\n", 3, "no-break space"),
        ('fields:\n  a: {regex: "\\d+"}\n', 2, "single quotes"),
        ("fields:\n  a: h1\n---\nfields: {}\n", 3, "second YAML document"),
        ("fields:\n  é: h1\n".encode("cp1252"), 2, "UTF-8"),
        ("a: " + "[" * 100_000, 1, "nest"),
        (BOMB, 7, "aliases"),
    ],
    ids=range(13),
)
def test_a_mistake_is_told_with_file_and_line(tmp_path, content, line, words):
    with pytest.raises(ConfigError) as refusal:
        load(tmp_path, content)
    assert str(refusal.value).startswith(f"{tmp_path / 't.yaml'}:{line}: ")
    assert words in str(refusal.value)


def test_merge_keys():
    assert from_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": "1", "y": "3"}


text = st.text(st.characters(codec="utf-8"), max_size=8) | st.sampled_from(["null", "~", "<<", "no", "007", ""])


@given(st.recursive(text | st.none(), lambda inner: st.lists(inner) | st.dictionaries(text, inner), max_leaves=8))
def test_what_is_dumped_reads_back(data):
    assert from_yaml(to_yaml({"data": data})) == {"data": data}
