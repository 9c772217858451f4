"""Bot challenges and block pages that come with status 200, and so look like a changed page."""

import re
from itertools import islice

from pagehound.page import Page
from pagehound.page.text import collapse

_MOST_LINKS = 20
_MOST_TEXT = 1500
_MOST_UNSIGNED_TEXT = 700
_LINK = re.compile(rb"<[aA]\s")
_HEADERS = {"cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF", "x-vercel-mitigated": "Vercel"}
# Only what the challenge page itself has: these products also put scripts on the pages they let through.
_SIGNS = {
    "Cloudflare": (
        b"_cf_chl_opt",
        b"cf-browser-verification",
        b'id="cf-error-details"',
        b"cf-im-under-attack",
    ),
    "Akamai": (b"sec-if-cpt-container", b"/_sec/verify?", b"errors.edgesuite.net", b"errors&#46;edgesuite"),
    "Imperva": (b"Incapsula incident ID", b"_Incapsula_Resource?CWUDNSAI", b"distil_r_captcha"),
    "DataDome": (b"captcha-delivery.com/c.js", b"captcha-delivery.com/i.js", b"captcha-delivery.com/captcha"),
    "PerimeterX": (b'id="px-captcha"', b"captcha.px-cdn.net", b'content="px-captcha"'),
    "AWS WAF": (b"window.gokuProps", b"AwsWafIntegration.checkForceRefresh"),
    "Anubis": (b'id="anubis_challenge"', b"/.within.website/x/cmd/anubis/static/img/"),
    "DDoS-Guard": (b"/.well-known/ddos-guard/js-challenge",),
    "Sucuri": (b"sucuri_cloudproxy_js", b"Sucuri WebSite Firewall - Access Denied"),
    "F5": (b"The requested URL was rejected. Please consult with your administrator",),
    "Fastly": (b"<title>Client Challenge</title>",),
    "Vercel": (b"<title>Vercel Security Checkpoint</title>",),
    "SiteGround": (b"/.well-known/sgcaptcha/",),
    "Amazon": (b"/errors/validateCaptcha",),
}
_TITLES = re.compile(
    r"(just a moment|one moment, please|attention required|access denied|security check(?:point)?|captcha"
    r"|(?:human|bot) verification|robot check|are you (?:a )?(?:robot|human)|robot or human"
    r"|request (?:blocked|rejected)|you have been blocked|pardon our interruption"
    r"|access to this page has been denied)[.…!? ]*(?:[|–-] .*)?",
    re.IGNORECASE,
)
# Each starts a sentence, as it does when it is said to the reader and not in a text about challenges.
_DEMANDS = re.compile(
    r"(?:^|[.!?] )(?:to continue, |sorry, )?(?:please )?("
    r"(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure) (?:that )?you(?: are|['’]re) "
    r"(?:not )?(?:a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection is secure)|enable javascript and cookies to continue"
    r"|(?:complete|solve) the (?:security check|captcha)|press (?:&|and) hold to confirm"
    r"|you have been blocked"
    r"|(?:our systems|we)(?: have|['’]ve) detected unusual (?:traffic|activity)"
    r"|(?:please wait while )?your request is being verified"
    r"|(?:bitte )?bestätigen sie, dass sie (?:ein mensch|kein roboter)"
    r"|(?:veuillez )?(?:vérifie|confirme)[rz] que vous (?:êtes (?:un )?humain|n['’]êtes pas un robot)"
    r"|(?:verifi|confirm)\w+ que (?:eres|es) (?:un )?(?:ser )?humano|подтвердите, что вы не робот"
    r")",
    re.IGNORECASE | re.MULTILINE,
)
_OWN_FORM = "textarea:not([name*=captcha]), input[type=email], input[type=password], input[name*=mail i]"


def challenge_in(page: Page, headers: dict[str, str], seen_text: str = "") -> str | None:
    """The challenge's maker, or else the words that gave it away. None if the page has content.

    `seen_text` is any part of the page's text that is at hand, which rules out most pages at once.
    """
    product = next((_HEADERS[name] for name in map(str.lower, headers) if name in _HEADERS), None)
    if product:
        return product
    if (
        page.kind != "html"
        or len(seen_text) > _MOST_TEXT
        or next(islice(_LINK.finditer(page.body), _MOST_LINKS, None), None)
    ):
        return None
    text = page.text()
    if len(text) > _MOST_TEXT:
        return None
    for product, signs in _SIGNS.items():
        if any(sign in page.body for sign in signs):
            return product
    if len(text) > _MOST_UNSIGNED_TEXT or page.tree().select_one(_OWN_FORM):
        return None
    title = page.tree().select_one("title")
    found = _TITLES.fullmatch(collapse(title.text) if title else "") or _DEMANDS.search(text)
    return f'"{found[1]}"' if found else None
