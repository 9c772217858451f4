"""The JSON webhook."""

import base64
import hashlib
import hmac
import threading
from collections.abc import Sequence
from http.client import HTTPException
from queue import Empty, SimpleQueue
from urllib import request
from urllib.error import URLError
from urllib.parse import unquote_to_bytes

import msgspec

from pagehound.deliver.alert import Alert, DeliveryError
from pagehound.fetch.target import Target, parse_target


def address_of(url: str) -> Target:
    if address := parse_target(url):
        return address
    raise DeliveryError("the URL has no valid host or port; escape any / ? or # in a password, or use ${NAME}")


def post(url: str, alerts: Sequence[Alert], secret: str | None, seconds: float) -> None:
    outgoing = _request(address_of(url), alerts, secret)
    causes: SimpleQueue[str | None] = SimpleQueue()
    # A socket's timeout covers neither the name lookup nor an answer that comes a byte at a time.
    threading.Thread(target=lambda: causes.put(_failure(outgoing, seconds + 1)), daemon=True).start()
    try:
        cause = causes.get(timeout=seconds)
    except Empty:
        cause = f"no answer within {seconds:g} s"
    if cause:
        raise DeliveryError(cause)


def _request(address: Target, alerts: Sequence[Alert], secret: str | None) -> request.Request:
    payloads = [alert.payload | {"id": alert.id} for alert in alerts]
    message = payloads[0]
    if len(alerts) > 1:
        ids = "\n".join(alert.id for alert in alerts)
        message = {"id": hashlib.sha256(ids.encode()).hexdigest()[:32], "digest": payloads}
    body = msgspec.json.encode(message)
    headers = {"Content-Type": "application/json", "User-Agent": "Pagehound", "X-Pagehound-Id": message["id"]}
    if secret == "":
        raise DeliveryError("the signing secret is empty")
    if secret:
        signature = hmac.new(secret.encode(errors="surrogateescape"), body, "sha256")
        headers["X-Pagehound-Signature"] = f"sha256={signature.hexdigest()}"
    if address.userinfo:
        user, _, password = address.userinfo.partition(":")
        headers["Authorization"] = "Basic " + base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
    return request.Request(address.url, body, headers)


def _failure(outgoing: request.Request, seconds: float) -> str | None:
    opener = request.OpenerDirector()  # without the default handlers, which follow redirects
    opener.add_handler(request.ProxyHandler())
    opener.add_handler(request.HTTPHandler())
    opener.add_handler(request.HTTPSHandler())
    opener.add_handler(request.UnknownHandler())
    try:
        with opener.open(outgoing, timeout=seconds) as answer:
            status, reason = answer.status, answer.reason
    except URLError as error:
        return f"cannot connect ({error.reason})"
    except (OSError, HTTPException, UnicodeError) as error:
        return f"no valid answer ({error})"
    if 200 <= status < 300:
        return None
    advice = "; redirects are not followed, so give the final URL" if 300 <= status < 400 else ""
    return f"the webhook answered HTTP {status} {reason}{advice}"
