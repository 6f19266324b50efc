"""What Scrapy's own settings mean for a crawl. Scrapy's defaults do not count as set."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scrapy import exceptions
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object
from scrapy.utils.python import to_unicode

from legacy_crawler.model.errors import UserError
from legacy_crawler.model.host_throttle import AutoThrottle, HostThrottle
from legacy_crawler.model.load_errors import DownloadTimeoutError, LoadError, LoadErrorCode
from legacy_crawler.model.retry_policy import ERROR_STATUSES, RETRIED_STATUSES, RetryPolicy
from legacy_crawler.model.task import Task

TASK_FIELD_BY_SETTING: dict[str, tuple[str, Callable[[BaseSettings, str], object]]] = {
    "DOWNLOAD_TIMEOUT": ("pageLoadTimeout", lambda s, name: round(1000 * s.getfloat(name))),
    "RETRY_TIMES": ("maxPageRetryCount", BaseSettings.getint),
    # After RETRY_TIMES, which it overrides.
    "RETRY_ENABLED": ("maxPageRetryCount", lambda s, name: None if s.getbool(name) else 0),
    "ROBOTSTXT_OBEY": ("ignoreRobotsTxt", lambda s, name: not s.getbool(name)),
}
"""The settings that give a task field its default."""

EXCEPTION_BY_ERROR_CODE: dict[int, type[Exception]] = {
    LoadErrorCode.REFUSED: exceptions.DownloadConnectionRefusedError,
    LoadErrorCode.UNKNOWN_HOST: exceptions.CannotResolveHostError,
}


def is_setting_set(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["command"]


@dataclass(frozen=True)
class ScrapySettings:
    """A limit of 0 means none."""

    field_defaults: Mapping[str, tuple[str, object]]
    """By task field: the name of the setting, and the field's value."""
    default_headers: Mapping[str, str]
    max_concurrency: int
    max_concurrency_per_host: int
    download_delay_seconds: float
    download_delay_jitter: float
    max_depth: int
    max_page_count: int
    max_item_count: int
    autothrottle: AutoThrottle | None
    retried_statuses: frozenset[int] | None
    retried_exceptions: tuple[type[Exception], ...] | None

    def apply_field_defaults(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        defaults = {field: value for field, (_, value) in self.field_defaults.items()}
        if self.max_depth:  # Links from deeper pages would be skipped, so they are not clicked.
            defaults["maxCrawlDepth"] = self.max_depth
        return {**fields, **{n: v for n, v in defaults.items() if fields.get(n) in (None, "")}}

    def apply_limits(self, task: Task) -> Task:
        """Return the task with the lower of its own limits and the `CLOSESPIDER_` ones."""
        limits = {
            "max_crawled_pages": (task.max_crawled_pages, self.max_page_count),
            "max_output_pages": (task.max_output_pages, self.max_item_count),
        }
        return task.model_copy(
            update={name: min(filter(None, pair), default=None) for name, pair in limits.items()}
        )

    def build_throttle(self, task: Task) -> HostThrottle:
        return HostThrottle(
            task,
            self.download_delay_seconds,
            self.download_delay_jitter,
            self.max_concurrency_per_host,
            self.autothrottle,
        )

    def build_retry_policy(self, task: Task, proxy_count: int) -> RetryPolicy:
        """A status that `RETRY_HTTP_CODES` omits is not retried, but its page has still failed."""
        listed = RETRIED_STATUSES if self.retried_statuses is None else self.retried_statuses
        return RetryPolicy(
            task.max_page_retry_count,
            proxy_count,
            error_statuses=ERROR_STATUSES.union(listed - {500}, task.retry_status_codes),
            retried_statuses=listed.union(task.retry_status_codes),
            is_exception_retried=self._is_exception_retried,
        )

    def _is_exception_retried(self, error: LoadError) -> bool:
        """Test the exception that Scrapy would raise for `error` against `RETRY_EXCEPTIONS`."""
        exception = EXCEPTION_BY_ERROR_CODE.get(error.code, exceptions.DownloadFailedError)
        if isinstance(error, DownloadTimeoutError):
            exception = exceptions.DownloadTimeoutError
        return self.retried_exceptions is None or issubclass(exception, self.retried_exceptions)

    def describe_effects(self, task: Task) -> Iterator[str]:
        """Yield a log line for each setting that slows the crawl, or that the task overrides."""
        if self.download_delay_seconds:
            interval = f"{self.download_delay_seconds:g} s"
            yield f"DOWNLOAD_DELAY slows the crawl to one page every {interval} on each host."
        if self.autothrottle:
            yield "AUTOTHROTTLE_ENABLED slows the crawl to suit each host's response times."
        for name, limit, scope in (
            ("CONCURRENT_REQUESTS", self.max_concurrency, ""),
            ("CONCURRENT_REQUESTS_PER_DOMAIN", self.max_concurrency_per_host, " on each host"),
        ):
            if 0 < limit < task.max_parallel_requests:
                yield f"{name} slows the crawl to {limit} at a time{scope}."
        names = {
            name for name, field in Task.model_fields.items() if field.alias in self.field_defaults
        }
        for field, value in task.model_dump(by_alias=True, include=names).items():
            setting_name, default = self.field_defaults[field]
            if value != default:
                yield f"The task's {field} overrides {setting_name}."


def read_scrapy_settings(settings: BaseSettings) -> ScrapySettings:
    """Raises `UserError` for an invalid value."""

    def read[T](name: str, getter: Callable[[BaseSettings, str], T]) -> T | None:
        if not is_setting_set(settings, name):
            return None
        try:
            value = getter(settings, name)
            if isinstance(value, int | float) and not 0 <= value < 2**31:
                raise ValueError("it is out of range")
        except (ValueError, TypeError, OverflowError, ImportError, NameError) as error:
            raise UserError(f"The setting {name} is invalid: {error}") from None
        return value

    def read_limit(name: str) -> int:
        return read(name, BaseSettings.getint) or 0

    headers = {
        "User-Agent": read("USER_AGENT", BaseSettings.get),
        **(read("DEFAULT_REQUEST_HEADERS", BaseSettings.getdict) or {}),
    }
    jitter = read("DOWNLOAD_DELAY_JITTER", BaseSettings.getfloat)
    if jitter is None:
        jitter = 0 if read("RANDOMIZE_DOWNLOAD_DELAY", BaseSettings.getbool) is False else 0.5
    return ScrapySettings(
        field_defaults={
            field: (name, value)
            for name, (field, getter) in TASK_FIELD_BY_SETTING.items()
            if (value := read(name, getter)) is not None
        },
        default_headers={
            to_unicode(name).lower(): to_unicode(value) if isinstance(value, bytes) else str(value)
            for name, value in headers.items()
            if value is not None
        },
        max_concurrency=read_limit("CONCURRENT_REQUESTS"),
        max_concurrency_per_host=read_limit("CONCURRENT_REQUESTS_PER_DOMAIN"),
        download_delay_seconds=read("DOWNLOAD_DELAY", BaseSettings.getfloat) or 0,
        download_delay_jitter=jitter,
        max_depth=read_limit("DEPTH_LIMIT"),
        max_page_count=read_limit("CLOSESPIDER_PAGECOUNT"),
        max_item_count=read_limit("CLOSESPIDER_ITEMCOUNT"),
        autothrottle=read("AUTOTHROTTLE_ENABLED", _read_autothrottle),
        retried_statuses=read("RETRY_HTTP_CODES", _read_statuses),
        retried_exceptions=read("RETRY_EXCEPTIONS", _read_exceptions),
    )


def _read_autothrottle(settings: BaseSettings, name: str) -> AutoThrottle | None:
    if not settings.getbool(name):
        return None
    suffixes = ("START_DELAY", "MAX_DELAY", "TARGET_CONCURRENCY")
    autothrottle = AutoThrottle(*(settings.getfloat(f"AUTOTHROTTLE_{one}") for one in suffixes))
    if not autothrottle.target_concurrency > 0:
        raise ValueError("AUTOTHROTTLE_TARGET_CONCURRENCY must be above 0")
    return autothrottle


def _read_statuses(settings: BaseSettings, name: str) -> frozenset[int]:
    return frozenset(map(int, settings.getlist(name)))


def _read_exceptions(settings: BaseSettings, name: str) -> tuple[type[Exception], ...]:
    return tuple(map(load_object, settings.getlist(name)))
