"""The request headers that a browser derives from URLs."""

from urllib.parse import unquote

import ada_url
from w3lib.http import basic_auth_header


def build_referer(page: ada_url.URL, target: str) -> str:
    """Omit the page's credentials, and for a cross-origin `target` also its path and query."""
    is_same_origin = ada_url.URL(target).origin == page.origin
    return page.origin + (page.pathname + page.search if is_same_origin else "/")


def build_basic_authorization(url: ada_url.URL) -> str | None:
    """Return the Authorization header for the credentials in `url`, if it has any."""
    if not (url.username or url.password):
        return None
    return basic_auth_header(unquote(url.username), unquote(url.password), "utf-8").decode()
