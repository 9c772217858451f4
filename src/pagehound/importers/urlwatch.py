"""The job files of urlwatch and webchanges: a YAML document for each job."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import msgspec
import yaml
from msgspec import Struct

from pagehound.config.yamlfile import from_yaml
from pagehound.errors import ConfigError
from pagehound.importers.draft import NEVER_RUN, Draft, Source, Unfit, shaped
from pagehound.importers.sieve import Sieve
from pagehound.importers.urlwatch_filters import apply_filters

FORM = "application/x-www-form-urlencoded"
NOTE = (
    "A job file holds no schedule, reporters or job_defaults. The watches run every hour and tell nobody "
    "until you set `notify`."
)
_JOB_KEY = re.compile(r"""^[ \t{-]*+["']?(url|navigate|command)["']?[ \t]*:(\s|")""", re.MULTILINE)
_SEPARATOR = re.compile(r"^(?:---|\.\.\.)(?=\s|$)", re.MULTILINE)
_ALIAS_GROWTH = 20
_NO_EFFECT = ("ignore_cached", "note", "is_markdown", "monospace", "contextlines", "markdown_padded_tables")
_FAILURES = "Pagehound tells of a failing page once, at its second failure in a row"
_REASONS = {
    **dict.fromkeys(("max_tries", "ignore_connection_errors", "ignore_http_error_codes"), _FAILURES),
    **dict.fromkeys(("ignore_timeout_errors", "ignore_too_many_redirects", "ignore_incomplete_reads"), _FAILURES),
    **dict.fromkeys(("diff_tool", "differ"), "Pagehound shows differences itself, and never runs programs"),
}
_CHANGE_THE_PAGE = ("initialization_url", "initialization_js", "init_script", "user_data_dir", "no_redirects")


class _Job(Struct):
    url: str = ""
    navigate: str = ""
    kind: str = "url"
    name: str = ""
    tags: list[str] | str = []
    enabled: str = "true"
    method: str = ""
    data: Any = None
    data_as_json: str = ""
    params: dict[str, Any] | str = {}
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    useragent: str = ""
    timeout: float = 0
    ssl_no_verify: str = ""
    http_proxy: str = ""
    https_proxy: str = ""
    proxy: str = ""
    use_browser: str = ""
    wait_for: str = ""
    wait_for_selector: Any = None
    compared_versions: int = 1
    additions_only: str = ""
    deletions_only: str = ""
    filter: Any = []
    filters: Any = []


def is_job_file(text: str) -> bool:
    return bool(_JOB_KEY.search(text))


def read_jobs(text: str) -> Source:
    return Source("urlwatch or webchanges", _drafts(text), (NOTE,))


def _drafts(text: str) -> Iterator[Draft]:
    """Each document is parsed alone, so that a mistake in one costs only that job."""
    line = 1
    for document in _SEPARATOR.split(text):
        draft, data = Draft(title=f"the job at line {line}"), None
        with draft.or_skipped():
            if (data := _parsed(document, line)) is not None:
                _fill(draft, data, document)
        if data is not None or draft.skipped:
            yield draft
        line += document.count("\n")


def _parsed(document: str, line: int) -> dict[str, Any] | None:
    try:
        data = from_yaml(document)
    except ConfigError as error:
        raise Unfit(f"line {line + (error.line or 1) - 1}: {error.message}") from None
    room, waiting = _ALIAS_GROWTH * (len(document) + 1), [data]
    while waiting:
        value = waiting.pop()
        if (room := room - 1 - (len(value) if value else 0)) < 0:
            raise Unfit(f"its aliases make it more than {_ALIAS_GROWTH} times as large")
        if isinstance(value, dict | list):
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
    if data is not None and not isinstance(data, dict):
        raise Unfit("a job is a document of `key: value` lines")
    return data


def _fill(draft: Draft, data: dict[str, Any], document: str) -> None:
    draft.title = str(data.get("name") or ("" if "url" in data or "navigate" in data else draft.title))
    if "command" in data:
        raise Unfit(f"it is a command, and {NEVER_RUN}")
    draft.url = str(data.get("url") or data.get("navigate") or "")
    job = shaped(data, _Job)
    if job.kind not in ("url", "browser"):
        raise Unfit(f"its kind, {job.kind!r}, is defined by a program, and {NEVER_RUN}")
    draft.set(tags=[job.tags] if isinstance(job.tags, str) else job.tags, paused=not _yes(job.enabled))
    draft.set(damp=job.compared_versions > 1)
    _request(draft, job, document)
    sieve = Sieve(draft, source=True)
    apply_filters(sieve, job.filters or job.filter, markdown=bool(job.filters))
    if _yes(job.additions_only) != _yes(job.deletions_only):
        sieve.tests.append("added(text)" if _yes(job.additions_only) else "removed(text)")
    sieve.finish()
    for key in data:
        if key in _CHANGE_THE_PAGE:
            draft.hold(key, "Pagehound has no such setting")
        elif key not in (*_Job.__struct_fields__, *_NO_EFFECT):
            draft.omit(key, _REASONS.get(key, "Pagehound has no such setting"))


def _request(draft: Draft, job: _Job, document: str) -> None:
    if job.params:
        address, mark, fragment = draft.url.partition("#")
        draft.url = f"{address}{'&' if '?' in address else '?'}{_form(job.params)}{mark}{fragment}"
    headers = ({"User-Agent": job.useragent} if job.useragent else {}) | job.headers
    if job.data is not None:
        as_json = _yes(job.data_as_json)
        draft.set(body=_json_data(document) if as_json else _form(job.data))
        if "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = "application/json" if as_json else FORM
    proxy = job.proxy or (job.https_proxy if draft.url.startswith("https") else job.http_proxy)
    draft.set(method=job.method, headers=headers, cookies=job.cookies, timeout=job.timeout, proxy=proxy)
    if _yes(job.ssl_no_verify):
        draft.settings["verify_tls"] = False
    if job.navigate or job.kind == "browser" or (job.use_browser and job.use_browser.lower() not in ("false", "no")):
        wait_for = job.wait_for_selector if isinstance(job.wait_for_selector, str) else job.wait_for
        draft.set(render={"wait_for": wait_for} if wait_for and not wait_for.isdigit() else True)


def _form(data: object) -> str:
    if not isinstance(data, dict | str):
        raise Unfit("its `data` is neither text nor `key: value` lines")
    return data if isinstance(data, str) else urlencode(data, doseq=True)


def _json_data(document: str) -> str:
    """Here numbers and booleans must keep their types. The document's size and depth have been checked."""
    try:
        return msgspec.json.encode(yaml.load(document, yaml.CSafeLoader)["data"]).decode()
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise Unfit(f"its `data` cannot be written as JSON ({type(error).__name__})") from None


def _yes(value: str) -> bool:
    return value.lower() in ("true", "yes", "on", "1")
