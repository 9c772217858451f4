"""Schemathesis sends every operation data that fits its schema, and data that does not."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import GenerationMode

from pagehound.config.typed import normal_key
from pagehound.web.api import OPERATIONS

RULES = {"fields": {"title": {"css": "h1"}}, "searches": {"word": "lamp"}}
LEADS_ELSEWHERE = ("proxy", "render", "sitemaps", "crawl", "save")


def confine(case, site):
    """Whatever was generated, the server may fetch and notify only `site`."""
    if case.path.endswith("/imports"):
        case.query = {"dry_run": "true"}
    else:
        case.body = confined(case.body, {"url": site.url(), "urls": [site.url()], "notify": [site.url("/hook")]})


def confined(data, own):
    if isinstance(data, list):
        return [confined(item, own) for item in data]
    if not isinstance(data, dict):
        return data
    kept = {key: value for key, value in data.items() if normal_key(key) not in LEADS_ELSEWHERE}
    return {key: own.get(normal_key(key)) or confined(value, own) for key, value in kept.items()}


def test_no_request_causes_a_server_error(serve, site):
    site["/"] = "<h1>Desk lamp</h1><ul><li>a<li>b</ul>"
    api = serve(fetching={"timeout": 5, "delay": 0, "retries": 0})
    api.hound.add(site.url(), RULES, name="a")
    api.hound.check()
    api.hound.crawls.start(site.url(), RULES, name="a").wait()
    api.ok("POST", "templates", {"name": "a", "template": RULES})
    real = {"name": "a", "id": api.ok("POST", "snapshots", {"url": site.url()})["id"], "rule": "word"}
    schema = schemathesis.openapi.from_dict(api.ok("GET", "openapi.json"))
    schema.validate()
    operations = sorted((each.ok() for each in schema.get_all_operations()), key=lambda each: each.method == "delete")
    assert len(operations) == len(OPERATIONS)
    checks = [schemathesis.checks.not_a_server_error, schemathesis.checks.response_schema_conformance]

    for operation in operations:
        cases = strategies.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

        @settings(max_examples=8, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(cases, strategies.integers(0, 3))
        def send(case, made_up):
            confine(case, site)
            if made_up != 3:
                case.path_parameters = {key: real[key] for key in case.path_parameters}
            headers = {"Authorization": api.headers["Authorization"]}
            case.validate_response(case.call(base_url=api.server.url, headers=headers), checks=checks)

        send()
