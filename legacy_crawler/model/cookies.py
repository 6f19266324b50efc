"""Cookies, read from PhantomJS's format, browser exporters' and Chromium's own."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter

from legacy_crawler.model.fields import TaskModel
from legacy_crawler.model.http_dates import parse_http_date

SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}
# As seconds, this is past the year 5000, so a larger timestamp is in milliseconds.
MAX_TIMESTAMP_SECONDS = 1e11
# Browsers reject a cookie with such a name, in any letter case, unless it is secure.
SECURE_NAME_PREFIXES = ("__secure-", "__host-", "__http-")


class PartitionKey(TaskModel):
    """The context in which a `Partitioned` cookie was set, and to which it is confined."""

    model_config = ConfigDict(extra="ignore")

    top_level_site: str
    """The scheme and registrable domain of the tab's page, such as `https://example.com`."""
    has_cross_site_ancestor: bool = False


class Cookie(TaskModel):
    """Dumped by alias, this is a CookieParam of the DevTools protocol."""

    model_config = ConfigDict(extra="ignore")

    name: str = ""
    value: str = Field(default="", repr=False)
    domain: str = Field(pattern=r"^[^\s/]+$")
    """With a leading dot, subdomains get the cookie too."""
    path: str = "/"
    expires: float | None = None
    """Seconds since 1970. Without it, the cookie lasts for the session."""
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] | None = None
    partition_key: PartitionKey | None = None

    @classmethod
    def normalize_fields(cls, data: dict[str, Any]) -> dict[str, Any]:
        fields = {name.lower(): value for name, value in data.items() if value is not None}
        domain = fields.get("domain")
        if isinstance(domain, str) and "hostonly" in fields:
            host_only = TypeAdapter(bool).validate_python(fields["hostonly"])
            domain = ("" if host_only else ".") + domain.strip().lstrip(".")
        expires = fields.get("expiry") or fields.get("expirationdate") or fields.get("expires")
        if str(fields.get("name")).lower().startswith(SECURE_NAME_PREFIXES):
            fields["secure"] = True
        same_site = SAME_SITE.get(str(fields.get("samesite", "")).lower())
        # Older exporters write this for every cookie, and browsers now drop it unless it is secure.
        if same_site == "None" and str(fields.get("secure")).lower() != "true":
            same_site = None
        return fields | {
            "domain": domain,
            "expires": _parse_expiry(expires),
            "httpOnly": fields.get("httponly"),
            "sameSite": same_site,
            "partitionKey": _normalize_partition_key(fields),
        }


class UserCookie(Cookie):
    """From a task or its code. As in PhantomJS, subdomains get it unless it says `hostOnly`.

    In an export from Playwright, Puppeteer or Selenium, they get it if `domain` has a leading dot.
    """

    @classmethod
    def normalize_fields(cls, data: dict[str, Any]) -> dict[str, Any]:
        has_subdomains = re.search(r"\.[a-z]", str(data.get("domain")), re.IGNORECASE)
        if str(data.get("name")).lower().startswith("__host-"):
            data = {"hostonly": True, **data}
        elif has_subdomains and not _is_automation_export(data):
            data = {"hostonly": False, **data}
        return super().normalize_fields(data)


def _is_automation_export(data: dict[str, Any]) -> bool:
    """These tools write every attribute. PhantomJS writes `httponly`, and `expires` as a date."""
    return data.keys() >= {"path", "secure", "httpOnly"} and (
        "sameSite" in data or isinstance(data.get("expires"), int | float)
    )


def _normalize_partition_key(fields: dict[str, Any]) -> Any:
    """Convert Playwright's and Puppeteer's forms. Extensions write an empty site for no key."""
    key = fields.get("partitionkey")
    if isinstance(key, str):
        key = {"topLevelSite": key, "hasCrossSiteAncestor": fields.get("_crhascrosssiteancestor")}
    if not isinstance(key, dict):
        return key
    site = key.get("topLevelSite") or key.get("sourceOrigin")
    return key | {"topLevelSite": site} if site else None


def _parse_expiry(expires: Any) -> Any:
    if isinstance(expires, str) and re.fullmatch(r"-?\d+(\.\d+)?", expires.strip()):
        expires = float(expires)
    if isinstance(expires, int | float):
        if expires <= 0:
            return None
        return expires / 1000 if expires > MAX_TIMESTAMP_SECONDS else expires
    if isinstance(expires, str) and expires.strip() and expires.lower() != "session":
        if (date := parse_http_date(expires)) is not None:
            return date
        return TypeAdapter(datetime).validate_python(expires).timestamp()
    return None


def parse_cookies(cookies: Any) -> list[Cookie]:
    return _COOKIE_LIST.validate_python(cookies)


def parse_user_cookies(cookies: Any) -> list[Cookie]:
    return [*TypeAdapter(list[UserCookie]).validate_python(cookies)]


def parse_cookie_header(header: str, hosts: Iterable[str]) -> list[Cookie]:
    """Return the cookies of a Cookie request header, as host-only cookies for each of `hosts`."""
    pairs = [pair.partition("=") for pair in header.split(";")]
    return parse_cookies(
        [
            {"name": name.strip(), "value": value.strip(), "domain": host, "httpOnly": True}
            for host in hosts
            for name, _, value in pairs
            if name.strip()
        ]
    )


def dump_cookies(cookies: Sequence[Cookie]) -> list[dict[str, Any]]:
    return [cookie.model_dump(by_alias=True, exclude_none=True) for cookie in cookies]


_COOKIE_LIST = TypeAdapter(list[Cookie], config=ConfigDict(defer_build=True))
