"""Scrapy settings that cannot keep their meaning in a crawl, each with its alternative."""

from collections.abc import Iterable

from scrapy.settings import BaseSettings, default_settings

from legacy_crawler.job.scrapy_settings import is_setting_set
from legacy_crawler.model.errors import UserError

BROWSER_CONTROLLED_HINT = "the browser decides this, and no task field changes it"
QUEUE_ORDER_HINT = "order pages with crawlingRules.order, or with queuePosition in interceptRequest"
SIZE_LIMIT_HINT = "the crawler has fixed size limits; block URLs with urlRewrites"
ALTERNATIVES = {
    "HTTPCACHE_ENABLED": "pages cannot be cached; managedResources caches resources within a run",
    "CONCURRENT_REQUESTS_PER_IP": "use maxParallelRequests or CONCURRENT_REQUESTS_PER_DOMAIN",
    "DOWNLOAD_BIND_ADDRESS": "send the traffic through a proxy with proxyConfiguration",
    "COOKIES_ENABLED": "set maxCrawledPagesPerSlave to 1, so that no page gets another's cookies",
    "JOBDIR": "name the run with -a run=NAME, and repeat the command to resume it",
    "DUPEFILTER_CLASS": "set uniqueKey in interceptRequest, or use urlRewrites",
    "STICKY_META_KEYS": "pass data on with interceptRequestData",
    "DOWNLOAD_MAXSIZE": SIZE_LIMIT_HINT,
    "URLLENGTH_LIMIT": SIZE_LIMIT_HINT,
    "RETRY_PRIORITY_ADJUST": "a retry waits for its backoff, and then goes first",
    **dict.fromkeys(
        ("DEPTH_PRIORITY", "SCHEDULER_PRIORITY_QUEUE", "SCHEDULER_MEMORY_QUEUE"), QUEUE_ORDER_HINT
    ),
    **dict.fromkeys(
        ("HTTPAUTH_USER", "HTTPAUTH_PASS"), "send an Authorization header with customHttpHeaders"
    ),
    **dict.fromkeys(
        ("ROBOTSTXT_USER_AGENT", "ROBOTSTXT_PARSER"),
        "the rules for legacy-crawler and * apply, unless ignoreRobotsTxt is set",
    ),
    **dict.fromkeys(
        (
            *("REDIRECT_ENABLED", "REDIRECT_MAX_TIMES", "REDIRECT_HTTP_CODES"),
            *("METAREFRESH_ENABLED", "METAREFRESH_MAXDELAY"),
        ),
        "block redirects with urlRewrites, and refreshes with interceptRequest",
    ),
    **dict.fromkeys(
        (
            *("REFERER_ENABLED", "REFERRER_POLICY", "COMPRESSION_ENABLED"),
            *("DOWNLOAD_TLS_MIN_VERSION", "DOWNLOAD_TLS_MAX_VERSION"),
            *("DOWNLOADER_CLIENT_TLS_CIPHERS", "DOWNLOADER_CLIENT_TLS_METHOD"),
        ),
        BROWSER_CONTROLLED_HINT,
    ),
}


class UnsupportedSettingsError(UserError):
    def __init__(self, alternatives: Iterable[tuple[str, str]]) -> None:
        lines = [f"  - {name}: {alternative}" for name, alternative in alternatives]
        heading = "The crawl was refused, since it cannot honour these Scrapy settings:"
        hint = "Remove them, or reset them to Scrapy's defaults in the spider's custom_settings."
        super().__init__("\n".join([heading, *lines, hint]))


def check_settings_are_supported(settings: BaseSettings) -> None:
    if names := [name for name in ALTERNATIVES if _differs_from_default(settings, name)]:
        raise UnsupportedSettingsError((name, ALTERNATIVES[name]) for name in names)


def _differs_from_default(settings: BaseSettings, name: str) -> bool:
    if not is_setting_set(settings, name):
        return False
    default, value = vars(default_settings).get(name), settings[name]
    if isinstance(default, bool):
        return settings.getbool(name) != default
    if isinstance(default, list):
        return set(map(str, settings.getlist(name))) != set(map(str, default))
    # Values from the command line are strings.
    return str(value) != str(default) if default else bool(value) and value != "0"
