"""The task: every field, its default and its meaning."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import ada_url
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from legacy_crawler.model.cookies import UserCookie
from legacy_crawler.model.fields import AnyCase, OneOrMany, TaskModel, WebUrl, require_web_url
from legacy_crawler.model.proxies import ProxyConfiguration, normalize_proxy_url
from legacy_crawler.model.pseudo_url import PseudoUrl, get_literal_host
from legacy_crawler.model.rewrites import Host, Rewrite
from legacy_crawler.model.rules import CrawlingRules

POST_MARKER = "[POST]"
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
HEADER_VALUE = re.compile(r"[^\x00-\x08\x0a-\x1f\x7f]*")
# These describe one connection or body, so only the sender can set them.
TRANSPORT_HEADER = re.compile(
    r"host|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|proxy-.*",
    re.IGNORECASE,
)


def _validate_start_url(value: str) -> str:
    require_web_url(value.partition(POST_MARKER)[0])
    return value.strip()


class Entry(TaskModel):
    """One value with its label, or the URL of a list of values."""

    model_config = ConfigDict(extra="ignore")

    key: str | None = None
    """The label."""
    value: str | None = None
    requests_from_url: WebUrl | None = None
    """The URL of a list with one value per line."""

    @model_validator(mode="after")
    def _require_value(self) -> Self:
        if self.value is None and self.requests_from_url is None:
            raise ValueError('needs a "value", a "file" or a "requestsFromUrl"')
        return self


class StartUrl(Entry):
    value: Annotated[str, AfterValidator(_validate_start_url)] | None = None
    """A URL, which may end in [POST] and a body."""


class CrawlPurl(Entry):
    value: PseudoUrl | None = None
    """A URL with JavaScript regular expressions in square brackets."""


class Header(TaskModel):
    model_config = ConfigDict(extra="ignore")

    key: str = ""
    value: str = Field(default="", repr=False)

    @property
    def is_valid(self) -> bool:
        name = self.key.strip()
        well_formed = HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(self.value.strip())
        return bool(well_formed) and not TRANSPORT_HEADER.fullmatch(name)


def normalize_entries(value: Any) -> Any:
    """Convert any of the short forms of `value` to a list of objects."""
    if isinstance(value, str):
        value = value.splitlines()
    if isinstance(value, dict):
        if value.keys() & {"value", "file", "requestsFromUrl"}:
            return [value]
        return [{"key": key, "value": item} for key, item in value.items()]
    if isinstance(value, list):
        items = (item for item in value if not isinstance(item, str) or item.strip())
        return [{"value": item} if isinstance(item, str) else item for item in items]
    return value


def _get_entry_values(value: Any) -> Any:
    entries = normalize_entries(value)
    if not isinstance(entries, list):
        return entries
    return [entry.get("value", entry) if isinstance(entry, dict) else entry for entry in entries]


def _split_statuses(value: Any) -> Any:
    """`-a retryStatusCodes=401,403` gives a string."""
    return str(value).replace(",", " ").split() if isinstance(value, str | int) else value


StatusList = BeforeValidator(_split_statuses)
Entries = BeforeValidator(normalize_entries)
EntryValues = BeforeValidator(_get_entry_values)
# Timers in a page overflow past 2**31 milliseconds.
Milliseconds = Annotated[int, Field(ge=0, lt=2**31)]
Timeout = Annotated[int, Field(gt=0, lt=2**31)]


class ManagedResources(TaskModel):
    allow_non_get: bool = False
    """Let the page's scripts send POST, PUT, DELETE and the like."""
    max_render_retries: NonNegativeInt = 2
    """Renderings after the first, for incomplete resources."""
    verified_hosts: Annotated[list[Host], OneOrMany] | None = None
    """Hosts without a rate limit. By default, the start URLs' hosts."""
    unverified_requests_per_second: PositiveFloat = 5
    """The rate limit for each other host."""


class Checks(TaskModel):
    min_rows: Annotated[int, Field(ge=0, le=0)] | None = None
    """0 lets a run without records succeed, although the task's last run had 20 or more."""


class Task(TaskModel):
    """A task for the crawler. Times are milliseconds; null means the default."""

    model_config = ConfigDict(extra="allow")

    start_urls: Annotated[list[StartUrl], Entries, Field(min_length=1)]
    """The first pages to open, each with an optional label."""
    crawl_purls: Annotated[list[CrawlPurl], Entries] = []
    """Pseudo-URLs: the links to follow, each with an optional label."""
    clickable_elements_selector: str | None = None
    """A CSS selector for the elements to click in search of links. Empty clicks nothing."""
    allowed_click_requests: Annotated[list[PseudoUrl], EntryValues] = []
    """Pseudo-URLs of requests that those clicks may send. Other writes are blocked."""
    page_function: str | None = None
    """function (context): runs on every page and returns its result."""
    intercept_request: str | None = None
    """function (context, newRequest): changes or drops each request before it is queued."""
    consider_url_fragment: bool = False
    """The fragment counts in pseudo-URL matching and in uniqueKey."""
    load_images: bool = True
    """If false, images are not requested."""
    load_css: bool = True
    """If false, stylesheets are not requested."""
    skip_loading_frames: bool = False
    """Do not load child frames."""
    inject_jquery: bool = Field(default=True, alias="injectJQuery")
    """Give the functions jQuery 2.2 as context.jQuery."""
    inject_underscore_js: bool = False
    """Give the functions Underscore 1.8 as context.underscoreJs."""
    ignore_robots_txt: bool = False
    """Ignore robots.txt, the robots meta tag and X-Robots-Tag."""
    disable_web_security: bool = False
    """Allow cross-origin reads and untrusted certificates."""
    rotate_user_agents: bool = False
    """Give each identity a current browser's User-Agent, over any custom one."""
    verbose_log: bool = False
    """Write a debug log."""
    max_crawled_pages: NonNegativeInt | None = None
    """Stop after this many pages, counting those that skip their output. 0 means no limit."""
    max_output_pages: NonNegativeInt | None = None
    """Stop after this many pages with a record, counting failed ones. 0 means no limit."""
    max_crawl_depth: NonNegativeInt | None = None
    """Click nothing on pages this many links from a start URL."""
    resource_timeout: Timeout = 30_000
    """Abort a resource request after this time. The page continues to load."""
    page_load_timeout: Timeout = 60_000
    """A page that takes longer to load is a load error."""
    page_function_timeout: Milliseconds = 600_000
    """The timeout of the page function. 0 means no limit."""
    max_infinite_scroll_height: NonNegativeInt = 0
    """Scroll to this many pixels before the page function, then return to the top."""
    random_wait_between_requests: Milliseconds = 1000
    """At most maxParallelRequests pages start in each such interval."""
    max_parallel_requests: PositiveInt = 50
    """The maximum number of pages open at once."""
    max_parallel_requests_per_host: NonNegativeInt | None = None
    """The maximum number of pages open at once on each host, over all nodes. 0 means no limit."""
    max_requests_per_minute: NonNegativeInt | None = None
    """The maximum number of pages to start in a minute on each host. 0 means no limit."""
    max_crawled_pages_per_slave: PositiveInt = 50
    """The maximum number of pages per identity: one cookie jar, proxy and User-Agent."""
    max_page_retry_count: NonNegativeInt = 3
    """The maximum number of retries for a page that fails to load."""
    retry_status_codes: Annotated[list[Annotated[int, Field(ge=400, le=599)]], StatusList] = []
    """More statuses to treat like 503: retried, and a failed page after the last try."""
    max_outage_secs: Annotated[int, Field(ge=0, lt=2**31)] = 600
    """Seconds to wait for a host or a store that is down. With 0, no host is waited for."""
    max_failed_percent: Annotated[float, Field(ge=0, le=100)] = 50
    """A run of 20 or more pages has failed if a larger share of them has."""
    checks: Checks | None = None
    """What the results must satisfy for the run to succeed."""
    custom_http_headers: Annotated[list[Header], Entries] = []
    """Headers for every request. Cookie and Authorization go only to the task's own hosts."""
    proxy_configuration: ProxyConfiguration | None = None
    """Apify Proxy, or proxies of your own."""
    proxy_type: (
        Annotated[Literal["NONE", "AUTO", "SELECTED_PROXY_GROUPS", "CUSTOM"], AnyCase] | None
    ) = None
    """The older form of proxyConfiguration."""
    proxy_groups: Annotated[list[str], OneOrMany] = Field(default=[], validate_default=True)
    """For proxyType SELECTED_PROXY_GROUPS."""
    custom_proxies: Annotated[list[str], OneOrMany] = Field(default=[], validate_default=True)
    """For proxyType CUSTOM: proxy URLs, split at white space."""
    cookies: list[UserCookie] = []
    """Cookies to start with, as PhantomJS or a browser extension exports them."""
    cookies_persistence: Annotated[
        Literal["PER_PROCESS", "PER_CRAWLER_RUN", "OVER_CRAWLER_RUNS"], AnyCase
    ] = "PER_PROCESS"
    """Whether the first identity's cookies go to later identities, and to the next run."""
    custom_data: Any = None
    """Any JSON, passed to the functions as context.customData."""
    finish_webhook_url: WebUrl | None = None
    """Receives a POST when the run ends."""
    finish_webhook_data: Any = None
    """Sent to the webhook as data."""
    crawling_rules: CrawlingRules | None = None
    """Follow links by level, position, text and URL."""
    url_rewrites: list[Rewrite] = []
    """Block or change the URLs of pages and resources, top down."""
    managed_resources: ManagedResources | None = None
    """The crawler downloads pages and resources, with rate limits and one shared cache."""
    rendering: Annotated[Literal["BROWSER", "HTML", "AUTO"], AnyCase] | None = None
    """BROWSER renders pages, HTML only parses them, and AUTO detects which is needed."""
    workers: Annotated[list[str], OneOrMany] | None = None
    """ES modules that replace pageFunction. [] selects the built-in extraction."""
    content_selector: str | None = None
    """For workers: the elements whose text is the content."""
    title_selector: str | None = None
    """For workers: the element whose text is the title."""
    cleanup_selector: str | None = None
    """For workers: elements to remove before the extraction."""

    @field_validator("proxy_groups")
    @classmethod
    def _validate_proxy_groups(cls, groups: list[str], info: ValidationInfo) -> list[str]:
        if not groups and _get_legacy_proxy_type(info) == "SELECTED_PROXY_GROUPS":
            raise ValueError("proxyType SELECTED_PROXY_GROUPS needs at least one group")
        return groups

    @field_validator("custom_proxies")
    @classmethod
    def _validate_custom_proxies(cls, texts: list[str], info: ValidationInfo) -> list[str]:
        """Old exports have stale values here, so they are validated only if they are used."""
        urls = [url for url in " ".join(texts).split() if url != "null"]
        if _get_legacy_proxy_type(info) not in ("CUSTOM", "UNSET"):
            return []
        if not urls and _get_legacy_proxy_type(info) == "CUSTOM":
            raise ValueError("proxyType CUSTOM needs at least one proxy")
        return [normalize_proxy_url(url) for url in urls]

    @field_validator("workers")
    @classmethod
    def _validate_workers(cls, workers: list[str], info: ValidationInfo) -> list[str]:
        if info.data.get("page_function"):
            raise ValueError("cannot be combined with pageFunction; remove one of the two")
        return workers

    @cached_property
    def proxies(self) -> ProxyConfiguration:
        """The effective proxy settings, from either form of the fields."""
        if self.proxy_configuration and self.proxy_configuration.is_enabled:
            return self.proxy_configuration
        if self.custom_proxies:
            return ProxyConfiguration.model_validate({"proxyUrls": self.custom_proxies})
        selected = self.proxy_type in (None, "SELECTED_PROXY_GROUPS")
        groups = self.proxy_groups if selected and self.proxy_groups != ["DEFAULT"] else []
        return ProxyConfiguration.model_validate(
            {"useApifyProxy": bool(groups) or self.proxy_type == "AUTO", "apifyProxyGroups": groups}
        )

    @cached_property
    def headers(self) -> dict[str, str]:
        """The valid custom headers, by lower-case name."""
        valid = (header for header in self.custom_http_headers if header.is_valid)
        return {header.key.strip().lower(): header.value.strip() for header in valid}

    @cached_property
    def start_hosts(self) -> frozenset[str]:
        urls = (entry.value.partition(POST_MARKER)[0] for entry in self.start_urls if entry.value)
        return frozenset(ada_url.URL(url).hostname for url in urls)

    @cached_property
    def own_hosts(self) -> frozenset[str]:
        """The hosts that may be sent custom Cookie and Authorization headers."""
        literal_hosts = (get_literal_host(entry.value) for entry in self.crawl_purls if entry.value)
        return self.start_hosts | set(filter(None, literal_hosts))

    @property
    def mode(self) -> str:
        return self.rendering or ("BROWSER" if self.workers is None else "HTML")


def _get_legacy_proxy_type(info: ValidationInfo) -> str | None:
    """Return None if `proxyConfiguration` overrides the older fields."""
    configuration = info.data.get("proxy_configuration")
    if configuration and configuration.is_enabled:
        return None
    return str(info.data.get("proxy_type") or "UNSET")


FIELD_NAMES = tuple(field.alias or name for name, field in Task.model_fields.items())
IGNORED_FIELDS = ("timeout", "_id", "customId", "comments", "$schema")
# What a resumed run may change: what decides how pages are fetched, but not what they give.
CHANGEABLE_ON_RESUME = frozenset(
    name
    for name in FIELD_NAMES
    if re.search(r"^max(?!Infinite)|Timeout$|^randomWait|[pP]rox", name)
    or name in ("cookies", "verboseLog", "retryStatusCodes", "checks", "ignoreRobotsTxt")
)
