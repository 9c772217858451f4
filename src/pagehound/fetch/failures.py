"""wreq's exceptions as sentences. Their own text holds the whole URL, so it is never passed on."""

import re

from wreq import exceptions

from pagehound.errors import PageError
from pagehound.fetch.proxies import Proxy
from pagehound.fetch.retry import Setback
from pagehound.fetch.target import Target

WREQ_ERRORS = (
    exceptions.BodyError,
    exceptions.BuilderError,
    exceptions.ConnectionError,
    exceptions.ConnectionResetError,
    exceptions.DecodingError,
    exceptions.ProxyConnectionError,
    exceptions.RequestError,
    exceptions.TimeoutError,
    exceptions.TlsError,
)

_URI = re.compile(r"uri: \S+")
_TLS_REASON = re.compile(r'reason: "([A-Z0-9_]+)"')
_SYSTEM_REASON = re.compile(r'Os \{[^}]*message: "([^"]+)"')


def explain(error: Exception, target: Target, proxy: Proxy | None) -> PageError | Setback:
    detail, host = _URI.sub("", str(error)), target.host
    reason = f" ({found[1].lower()})" if (found := _SYSTEM_REASON.search(detail)) else ""
    if isinstance(error, exceptions.BuilderError):
        return PageError("url", "the request cannot be sent: its URL is too long, or its host name is not valid")
    if proxy and isinstance(error, exceptions.ProxyConnectionError):
        return _proxy_failure(detail, reason, proxy, host)
    if (tls := _TLS_REASON.search(detail)) and "kind: Connect" in detail:
        return PageError("tls", _tls_failure(tls[1], host))
    if "kind: Connect" in detail:
        message = f"cannot connect to {host}{reason}; check the address and port, or try again later"
        return Setback("connect", message, sent=False)
    if "Parse(TooLarge" in detail:
        return PageError("protocol", f"{host} sent more headers than can be read; the fault is the site's")
    if "Parse(" in detail:
        return PageError("protocol", f"the answer from {host} is not valid HTTP; check the scheme and port")
    if isinstance(error, exceptions.DecodingError | exceptions.BodyError):
        return Setback("protocol", f"the page from {host} arrived cut short or damaged{reason}; try again later")
    return Setback("connect", f"{host} closed the connection without an answer{reason}; try again later")


def _proxy_failure(detail: str, reason: str, proxy: Proxy, host: str) -> PageError | Setback:
    if "auth" in detail.partition("connect_info")[0].lower():
        return PageError("proxy", f"the proxy {proxy.shown} wants a valid login; put user:password@ in its URL")
    if reason or "dns" in detail.lower():
        message = f"cannot connect through the proxy {proxy.shown}{reason}; check its address"
    else:
        message = f"the proxy {proxy.shown} would not or could not connect to {host}; check both addresses"
    return Setback("proxy", message, sent=False)


def _tls_failure(reason: str, host: str) -> str:
    if reason == "CERTIFICATE_VERIFY_FAILED":
        return (
            f"the certificate of {host} is not trusted: it is expired, self-signed or for another name; "
            "to trust your own authority set $SSL_CERT_FILE, or set `verify_tls: false`"
        )
    if reason == "WRONG_VERSION_NUMBER":
        return f"{host} does not speak TLS; try http:// in place of https://"
    return f"no secure connection to {host} ({reason.lower().replace('_', ' ')}); the fault is likely the site's"
