"""The messages between a parent and its child: a `CrawlSpec` in, and `CrawlReport`s out."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from legacy_crawler.model.errors import FieldError, InvalidTaskError, UserError

STOP_TIMEOUT_SECONDS = 30
"""How long a child may take to shut down gracefully before it is killed."""


class CrawlProcessError(UserError):
    """The child process could not start the crawl, for a reason other than a `UserError`."""


@dataclass(frozen=True)
class CrawlSpec:
    """It is sent on standard input, because other users can read a command line."""

    arguments: Mapping[str, Any] = field(default_factory=dict)
    """The spider's arguments, as with `-a`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Scrapy settings, with the priority of `-s`. A `Settings` object keeps its priorities."""
    store_location: str | None = None
    """Overrides `LEGACY_STORE`."""
    spider_name: str = "legacy"
    is_verbose: bool = True
    """If false, standard error gets only warnings and errors."""
    parent_pid: int | None = None
    """The child stops when this process is no longer its parent."""
    report_descriptor: int | None = None
    """The inherited file to which the child appends its pickled reports."""
    is_store_query: bool = False
    """Report the store's location instead of crawling."""

    def serialize(self) -> bytes:
        buffer = io.BytesIO()
        try:
            _SpecPickler(buffer).dump(self)
        except (pickle.PicklingError, TypeError) as error:
            raise UserError(f"settings cannot be sent to the crawl process: {error}") from None
        return buffer.getvalue()


class _SpecPickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type | FunctionType) and value.__module__ == "__main__":
            raise pickle.PicklingError(
                f"{value.__qualname__} is defined in __main__. Move it to an importable module."
            )
        return NotImplemented


@dataclass(frozen=True)
class CrawlReport:
    """What the child knows so far. Each report supersedes the previous one."""

    store_location: str = ""
    run_id: str | None = None
    user_error_message: str | None = None
    field_errors: list[FieldError] = field(default_factory=list)
    exception_summary: str | None = None

    def raise_error(self) -> None:
        """Raise the error that kept the crawl from starting, if there was one."""
        if self.field_errors:
            raise InvalidTaskError(self.field_errors)
        if self.exception_summary:
            raise CrawlProcessError(f"The crawl process failed: {self.exception_summary}")
        if self.user_error_message:
            raise UserError(self.user_error_message)
