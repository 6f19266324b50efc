"""A task's proxy settings."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict

from legacy_crawler.model.fields import OneOrMany, TaskModel

DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


def normalize_proxy_url(url: str) -> str:
    """Return `url` with an explicit scheme and port. The error message never includes it."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.hostname and parts.scheme in DEFAULT_PORTS and parts.path in ("", "/"):
            port = "" if parts.port else f":{DEFAULT_PORTS[parts.scheme]}"
            return f"{parts.scheme.removesuffix('h')}://{parts.netloc}{port}"
    except ValueError:
        pass
    raise ValueError(
        "should look like http://user:password@host:port, with http, https or socks5; "
        "percent-encode any / ? or # in the credentials"
    )


def _normalize_country(code: str) -> str:
    if not re.fullmatch(r"([A-Z]{2})?", code := code.strip().upper()):
        raise ValueError("should be a two-letter country code, such as US")
    return code


ProxyUrl = Annotated[str, AfterValidator(normalize_proxy_url)]


class ProxyConfiguration(TaskModel):
    model_config = ConfigDict(extra="allow")

    use_apify_proxy: bool = False
    """Use Apify Proxy, with the password in APIFY_PROXY_PASSWORD."""
    apify_proxy_groups: Annotated[list[str], OneOrMany] = []
    """Apify Proxy groups. None means the automatic mode."""
    apify_proxy_country: Annotated[str, AfterValidator(_normalize_country)] | None = None
    """The country of Apify Proxy's addresses, as a two-letter code such as US."""
    proxy_urls: Annotated[list[ProxyUrl], OneOrMany] = []
    """HTTP, HTTPS or SOCKS5 proxies, used in round-robin order."""

    @property
    def is_enabled(self) -> bool:
        return self.use_apify_proxy or bool(self.proxy_urls)
