"""An identity's cookies while no browser context holds them.

They are copied to and from the browser, so they follow its rules (RFC 6265). `http.cookiejar`
does not: it renames hosts without a dot, and ignores HttpOnly.
"""

import re
import time
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import ada_url
lazy from tldextract import TLDExtract

from legacy_crawler.model.cookies import SAME_SITE, Cookie, PartitionKey
from legacy_crawler.model.http_dates import parse_http_date
from legacy_crawler.net.header_encoding import format_header_value

MAX_COOKIE_LENGTH = 4096
MAX_LIFETIME_SECONDS = 400 * 24 * 3600
LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|\[::1\]")

type CookieKey = tuple[str, str, str, PartitionKey | None]


class CookieJar:
    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies: dict[CookieKey, Cookie] = {}
        self.add(cookies)

    def add(self, cookies: Iterable[Cookie]) -> None:
        self._cookies |= {_get_cookie_key(cookie): cookie for cookie in cookies}

    def get_cookies(self) -> list[Cookie]:
        now = time.time()
        self._cookies = {
            key: cookie
            for key, cookie in self._cookies.items()
            if cookie.expires is None or cookie.expires > now
        }
        return list(self._cookies.values())

    def build_cookie_header(self, url: str, *, for_scripts: bool = False) -> str:
        """Return the Cookie header for `url`, or with `for_scripts` its `document.cookie`."""
        if not self._cookies:
            return ""
        parsed = ada_url.URL(url)
        host, path, is_secure = parsed.hostname, parsed.pathname, _is_secure(parsed)
        matching_cookies = [
            cookie
            for cookie in self.get_cookies()
            if _matches_domain(cookie.domain.lower(), host)
            and (path == cookie.path or path.startswith(f"{cookie.path.removesuffix('/')}/"))
            and (is_secure or not cookie.secure)
            and not (for_scripts and cookie.http_only)
            and (not cookie.partition_key or cookie.partition_key == _build_partition_key(parsed))
        ]
        matching_cookies.sort(key=lambda cookie: -len(cookie.path))
        header = "; ".join(f"{c.name}={c.value}" if c.name else c.value for c in matching_cookies)
        return format_header_value(header) if for_scripts else header

    def store_cookies(
        self, url: str, set_cookies: Iterable[str], *, from_script: bool = False
    ) -> None:
        for line in set_cookies:
            if cookie := _parse_set_cookie(line, ada_url.URL(url)):
                existing = self._cookies.get(_get_cookie_key(cookie), cookie)
                if not (from_script and (cookie.http_only or existing.http_only)):
                    self.add([cookie])


def _get_cookie_key(cookie: Cookie) -> CookieKey:
    return cookie.domain.lower(), cookie.path, cookie.name, cookie.partition_key


def _build_partition_key(url: ada_url.URL) -> PartitionKey:
    """Return the partition of a top-level document at `url`."""
    site = f"{url.protocol}//{get_registrable_domain(url.hostname)}"
    return PartitionKey.model_construct(top_level_site=site)


def _matches_domain(domain: str, host: str) -> bool:
    return f".{host}".endswith(domain) if domain.startswith(".") else host == domain


def _is_secure(url: ada_url.URL) -> bool:
    return url.protocol == "https:" or bool(LOOPBACK.fullmatch(url.hostname))


def _parse_set_cookie(line: str, url: ada_url.URL) -> Cookie | None:
    """Return the cookie of a Set-Cookie header, or None if a browser would reject it."""
    pair, *rest = line.split(";")
    name, value = pair.split("=", 1) if "=" in pair else ("", pair)
    parts = (attribute.partition("=") for attribute in rest)
    attributes = {key.strip().lower(): text.strip() for key, _, text in parts}
    domain = _resolve_cookie_domain(attributes.get("domain", ""), url)
    is_well_formed = pair.strip("= \t") and not re.search(r"[\x00-\x08\x0a-\x1f\x7f]", line)
    is_allowed = domain and (_is_secure(url) or "secure" not in attributes)
    if not is_well_formed or not is_allowed or len(pair) > MAX_COOKIE_LENGTH:
        return None
    if (is_partitioned := "partitioned" in attributes) and "secure" not in attributes:
        return None
    path = attributes.get("path", "")
    fields: dict[str, Any] = {
        "name": name.strip(),
        "value": value.strip(),
        "domain": domain,
        "path": path if path.startswith("/") else url.pathname.rpartition("/")[0] or "/",
        "expires": _parse_expiry(attributes),
        "http_only": "httponly" in attributes,
        "secure": "secure" in attributes,
        "same_site": SAME_SITE.get(attributes.get("samesite", "").lower()),
        "partition_key": _build_partition_key(url) if is_partitioned else None,
    }
    return Cookie.model_construct(**fields)


def _resolve_cookie_domain(attribute: str, url: ada_url.URL) -> str | None:
    """Return the cookie's domain, with a leading dot if it includes subdomains."""
    host, domain = url.hostname, attribute.lower().removeprefix(".")
    if not domain:
        return host
    has_subdomains = (
        url.host_type == ada_url.HostType.DEFAULT and _get_host_splitter()(domain).domain
    )
    if has_subdomains and "." in domain:
        return f".{domain}" if _matches_domain(f".{domain}", host) else None
    return host if domain == host else None


def get_registrable_domain(host: str) -> str:
    return _get_host_splitter()(host).top_domain_under_public_suffix or host


@cache
def _get_host_splitter() -> Callable[[str], Any]:
    """The result separates a domain from its public suffix, such as co.uk."""
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _parse_expiry(attributes: dict[str, str]) -> float | None:
    now = time.time()
    if re.fullmatch(r"-?[0-9]+", max_age := attributes.get("max-age", "")):
        return now + min(float(max_age), MAX_LIFETIME_SECONDS)
    date = parse_http_date(attributes.get("expires", ""))
    return None if date is None else min(date, now + MAX_LIFETIME_SECONDS)
