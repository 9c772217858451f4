"""Mail, chat and push services, through Apprise."""

import logging
import re
import warnings
from collections.abc import Sequence
from functools import cache

import apprise
from apprise.exception import AppriseException
from apprise.plugins import N_MGR

from pagehound.config.typed import nearest
from pagehound.deliver.alert import Alert, DeliveryError
from pagehound.deliver.channels_message import compose

_DETAIL = re.compile(r"(?:[\w ]*Exception|Response Details):\s*(.*)", re.DOTALL)
_SCHEMES = "https://github.com/caronc/apprise lists the forms"


def check_scheme(scheme: str) -> None:
    _load()
    if scheme.lower() not in N_MGR and "$" not in scheme:
        fix = nearest(scheme, ["https", *N_MGR.schemas()])  # type: ignore[no-untyped-call]
        raise DeliveryError(f"no such kind of notifier; {_SCHEMES if fix.startswith('choose') else fix}")


def service_for(url: str) -> apprise.NotifyBase:
    _load()
    asset = apprise.AppriseAsset(app_id="Pagehound", app_desc="Pagehound")
    try:
        service = apprise.Apprise.instantiate(url, asset, suppress_exceptions=False)
    except (AppriseException, TypeError, ValueError) as error:
        raise DeliveryError(f"{str(error).rstrip('.')}; {_SCHEMES}") from None
    if service is None:
        raise DeliveryError(f"Apprise cannot read this URL, or lacks a package for its service; {_SCHEMES}")
    return service


def notify(url: str, alerts: Sequence[Alert], seconds: float) -> None:
    service = service_for(url)
    message = compose(service, alerts)
    result = apprise.Apprise(service).notify(
        message.body, message.title, body_format=message.format, timeout=seconds, log_level=logging.DEBUG
    )
    if result.timeout_count:
        raise DeliveryError(f"no answer within {seconds:g} s")
    if not result:
        raise DeliveryError(_cause(result))


def _cause(result: apprise.AppriseResult) -> str:
    """Apprise warns that it failed, and says why only in its debug log, among the payloads."""
    lines = []
    for entry in result.logs():
        if entry.level in ("WARNING", "ERROR", "CRITICAL"):
            lines.append(entry.message.rstrip("."))
        elif detail := _DETAIL.match(entry.message):
            lines.append(detail[1])
    return ": ".join(dict.fromkeys(lines)) or "the service did not take the message"


@cache
def _load() -> None:
    # Apprise's log holds tokens. It is kept whole for `_cause`, and reaches no handler of the program.
    log = logging.getLogger("apprise")
    log.propagate = False
    log.addHandler(logging.NullHandler())
    log.setLevel(logging.DEBUG)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its plugins import imghdr
        N_MGR.load_modules()  # type: ignore[no-untyped-call]
