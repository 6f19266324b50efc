"""Normalizes URLs, and removes their credentials."""

import re

lazy import ada_url

REDACTED = "<REDACTED>"
_CREDENTIALS = re.compile(r"^(\w+://)[^/?#]*@")
FEED_CREDENTIALS = re.compile(r"^(\w+://)([^/@:]*:.*|[^/]*)@", re.DOTALL)
"""Also matches a password with an unescaped slash. In a page's URL, that is a port and path."""


def replace_credentials(url: str, replacement: str) -> str:
    """Return `url` with `replacement` in place of its `user:password@`, if it has one."""
    return _CREDENTIALS.sub(lambda match: match[1] + replacement, url) if "@" in url else url


def strip_credentials(url: str) -> str:
    return replace_credentials(url, "")


def redact_credentials(url: str) -> str:
    return replace_credentials(url, f"{REDACTED}@")


def strip_feed_credentials(uri: str) -> str:
    return FEED_CREDENTIALS.sub(r"\1", uri)


def normalize_request_url(url: str) -> str:
    """Return `url` as a browser requests it: normalized, and without its fragment."""
    return ada_url.normalize_url(url).partition("#")[0]
