"""The manual names every command, option and key, its links lead somewhere, and its examples work."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import jsonschema
import msgspec
import pytest
import yaml

from pagehound import Template
from pagehound.cli import pagehound as group
from pagehound.config.yamlfile import from_yaml
from pagehound.demo.shop import Shop
from pagehound.watch.schemas import template_schema, watch_file_schema
from pagehound.watch.settings import Watch, read_settings

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "\n".join(PAGES.values())
COMMANDS = {name: group.get_command(None, name) for name in group.list_commands(None)}


def blocks(language, *names):
    fenced = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=f"{path.name}-{number}")
        for path, text in PAGES.items()
        if not names or path.name in names
        for number, block in enumerate(fenced.findall(text), 1)
    ]


def commands_in(block):
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line.partition(" > ")[0], comments=True)[1:] for line in lines if line.startswith("pagehound ")]


def on_loopback(text, shop, hook):
    text = text.replace("https://shop.example/", shop.url).replace("https://hooks.example/in", hook.url)
    assert set(re.findall(r"://([\w.-]+)", text)) <= {"127.0.0.1"}
    return text


def test_every_command_and_option_is_documented():
    assert [name for name in COMMANDS if f"`pagehound {name}" not in PAGES[ROOT / "docs" / "commands.md"]] == []
    options = [
        param.opts for command in COMMANDS.values() for param in command.params if isinstance(param, click.Option)
    ]
    assert {
        names[0] for names in options if not any(re.search(rf"(?<![\w-]){name}\b", MANUAL) for name in names)
    } == set()


def test_every_key_is_documented():
    models = msgspec.json.schema_components([Watch])[1].values()
    keys = {key for model in models for key in model["properties"]}
    assert {key for key in keys if not re.search(rf"`{key}[`:]|\b{key}: ", MANUAL)} == set()


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
            linked = (path.parent / target).resolve() if target else path
            assert linked.exists(), f"{path.name}: {target}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(linked, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, f"{path.name}: {target}#{anchor}"


@pytest.mark.parametrize("block", blocks("yaml"))
def test_yaml_examples_are_valid_and_fit_the_schemas(block, hound, cli):
    data, loose = from_yaml(block), yaml.safe_load(block)
    if "watches" in data:
        for name in re.findall(r"template: (\S+\.yaml)", block):
            cli.file(name, "fields: {price: .price}")
        assert hound.apply(cli.file("watches.yaml", block)).created
        jsonschema.validate(loose, watch_file_schema())
    elif data.keys() & {"fields", "groups", "searches"}:
        assert not Template.from_dict(data).is_plain
        jsonschema.validate(loose, template_schema())
    else:
        assert read_settings(data)
        jsonschema.validate({"defaults": loose}, watch_file_schema())


def test_command_examples_use_real_options():
    helps = [line.strip() for command in COMMANDS.values() for line in command.help.splitlines()]
    examples = [words for block in (*(each.values[0] for each in blocks("sh")), *helps) for words in commands_in(block)]
    assert len(examples) > 40
    for name, *words in examples:
        COMMANDS[name].make_parser(click.Context(COMMANDS[name])).parse_args(words)


@pytest.mark.parametrize("block", blocks("sh", "recipes.md"))
def test_recipes_run(block, cli, hook):
    with Shop() as shop:
        told = [cli(*words).err for words in commands_in(on_loopback(block, shop, hook))]
    assert told
    assert "finds nothing" not in "".join(told)


@pytest.mark.parametrize("block", blocks("python", "python.md", "README.md"))
def test_python_examples_run(block, cli, hook):
    with Shop() as shop:
        script = cli.file("example.py", on_loopback(block, shop, hook))
        done = subprocess.run([sys.executable, script], cwd=cli.folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Failure" not in done.stdout
