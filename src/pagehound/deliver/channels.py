"""Where alerts go: an http(s) URL is a webhook, and any other is Apprise's."""

from collections.abc import Sequence
from functools import lru_cache

from pagehound.config.secrets import REFERENCE, expand, expand_url, masked, scrub, scrub_literals
from pagehound.deliver.alert import Alert, DeliveryError
from pagehound.errors import ConfigError
lazy from pagehound.deliver.channels_apprise import check_scheme, notify, service_for
lazy from pagehound.deliver.channels_webhook import address_of, post

__all__ = ["DeliveryError", "check_target", "send"]

TIME_LIMIT = 30.0
_LONGEST_CAUSE = 500


@lru_cache(maxsize=4096)
def check_target(url: str) -> None:
    """Refuse what can be seen to be wrong before any `${NAME}` is filled in. Nothing is sent."""
    url = url.strip()
    if REFERENCE.match(url):
        return
    if "://" not in url:
        forms = "https://example.org/hook or mailtos://user:${PASSWORD}@example.org"
        raise ConfigError(f"expected a URL such as {forms}")
    try:
        if _is_webhook(url):
            address_of(REFERENCE.sub("1", url))
        else:
            check_scheme(url.partition("://")[0])
            if not REFERENCE.search(url):
                service_for(url)
    except DeliveryError as error:
        raise ConfigError(_cause(error, url)) from None


def send(target: str, alerts: Sequence[Alert], *, secret: str | None = None) -> None:
    """Deliver one alert, or several as a digest. Blocks for at most TIME_LIMIT; any thread may call it."""
    target = target.strip()
    try:
        url = expand_url(target)
        if _is_webhook(url):
            post(url, alerts, None if secret is None else expand(secret), TIME_LIMIT)
        else:
            notify(url, alerts, TIME_LIMIT)
    except (DeliveryError, ConfigError) as error:
        raise DeliveryError(_cause(error, target, secret or "")) from None


def _is_webhook(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _cause(error: Exception, target: str, secret: str = "") -> str:
    # It may quote the receiver. It is shortened last, so that no secret is cut in two and missed.
    cause = scrub_literals(scrub(str(error), target, secret), target)
    cause = cause.replace(secret, "***") if secret and not REFERENCE.search(secret) else cause
    cause = "".join(filter(str.isprintable, " ".join(cause.split())))
    return f"{masked(target)}: {cause[:_LONGEST_CAUSE]}"
