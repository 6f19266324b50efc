"""Recognises a sign-in form: a page with a password field to which several URLs redirect."""

import re
from urllib.parse import parse_qsl, urlencode

import ada_url

from legacy_crawler.model.request import Page, Request, compute_request_id

MIN_REDIRECT_COUNT = 3
RETURN_URL = re.compile(r"^/|://|[?=]")
SIGN_IN_CAUSE = "The page was redirected to a sign-in form"
SIGN_IN_ERROR = (
    f"{SIGN_IN_CAUSE}\nThe login is missing or has expired. Give the task current cookies, or "
    "sign in on a start page and set cookiesPersistence to PER_CRAWLER_RUN."
)
SIGN_IN_STATS_KEY = "page:sign_in"


def compute_url_id(request: Request) -> str:
    """Page states and POSTs that share a URL count once towards `MIN_REDIRECT_COUNT`."""
    return compute_request_id(request.url.partition("#")[0])


def get_redirect_target(page: Page) -> str | None:
    """Return what names the loaded page, or None if that is the requested page."""
    requested = ada_url.URL(page.request.url)
    loaded = ada_url.URL(page.loaded_url or page.request.url)
    # Java servers append a session id to the path.
    path = loaded.pathname.partition(";")[0]
    if requested.pathname.rstrip("/") != path.rstrip("/"):
        return loaded.origin + path
    # Some sites route by the query, as in `index.php?route=login&next=/index.php?id=1`.
    old, new = (set(parse_qsl(url.search[1:])) for url in (requested, loaded))
    route = sorted((name, value) for name, value in new - old if not RETURN_URL.search(value))
    return f"{loaded.origin}{path}?{urlencode(route)}" if route and old - new else None
