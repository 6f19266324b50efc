"""Why a link is not followed: the reasons, their names in stats keys, and their messages."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self


class SkipReason(StrEnum):
    """Stores hold these values in the stats keys `link:*` and `start URL:*`: never change one.

    The injected script reports a member by its name. The messages below may be reworded freely.
    """

    URL_TOO_LONG = "URL too long"
    NOT_HTTP = "not an HTTP URL"
    WRITING_FORM = "a form that writes; allowedClickRequests lets it through"
    BLOCKED_BY_REWRITE = "blocked by a URL rewrite"
    SKIP_RULE = "vetoed by"
    NO_MATCHING_PSEUDO_URL = "matches no pseudo-URL"
    NO_MATCHING_RULE = "picked by no rule"
    DROPPED_BY_INTERCEPT_REQUEST = "dropped by interceptRequest"
    DROPPED_BY_URL_TRANSFORMATION = "dropped by urlTransformation"
    DUPLICATE = "duplicate"
    DUPLICATE_POST = "duplicate POST"
    DUPLICATE_FRAGMENT = "duplicate but for its fragment"
    ROBOTS_TXT = "disallowed by robots.txt"
    DEPTH_LIMIT = "depth limit"
    IGNORED_BY_MIDDLEWARE = "ignored by middleware"

    @property
    def link_stats_key(self) -> str:
        return f"link:{self}"


_POST_KEY_HINT = (
    "a POST has its URL's uniqueKey; give it its own in interceptRequest or enqueuePage"
)
_LINK_MESSAGES = {
    SkipReason.URL_TOO_LONG: "URL too long",
    SkipReason.NOT_HTTP: "not an HTTP URL",
    SkipReason.WRITING_FORM: "a form that writes; allowedClickRequests lets it through",
    SkipReason.BLOCKED_BY_REWRITE: "blocked by a URL rewrite",
    SkipReason.SKIP_RULE: "vetoed by {rule}",
    SkipReason.NO_MATCHING_PSEUDO_URL: "matches no pseudo-URL",
    SkipReason.NO_MATCHING_RULE: "picked by no rule",
    SkipReason.DROPPED_BY_INTERCEPT_REQUEST: "dropped by interceptRequest",
    SkipReason.DROPPED_BY_URL_TRANSFORMATION: "dropped by urlTransformation",
    SkipReason.DUPLICATE: "a duplicate",
    SkipReason.DUPLICATE_POST: f"a duplicate: {_POST_KEY_HINT}",
    SkipReason.DUPLICATE_FRAGMENT: "differs only in its fragment; considerUrlFragment follows it",
    SkipReason.ROBOTS_TXT: "disallowed by robots.txt",
    SkipReason.DEPTH_LIMIT: "deeper than DEPTH_LIMIT",
    SkipReason.IGNORED_BY_MIDDLEWARE: "ignored by a downloader middleware",
}
_SUMMARY_MESSAGES = _LINK_MESSAGES | {
    SkipReason.DUPLICATE: "already queued or visited",
    SkipReason.DUPLICATE_POST: f"duplicate POST: {_POST_KEY_HINT}",
    SkipReason.ROBOTS_TXT: "disallowed by robots.txt; ignoreRobotsTxt overrides it",
}


@dataclass(frozen=True)
class Skip:
    reason: SkipReason
    rule: str | None = None
    """The name of the crawling rule behind a `SKIP_RULE`."""

    @classmethod
    def parse_stats_name(cls, name: str) -> Self | None:
        """The inverse of `stats_name`. Returns None for a name that is not a skip's."""
        if name.startswith(prefix := f"{SkipReason.SKIP_RULE} "):
            return cls(SkipReason.SKIP_RULE, name.removeprefix(prefix))
        return cls(SkipReason(name)) if name in SkipReason else None

    @property
    def stats_name(self) -> str:
        """The part of a stats key after `link:` or `start URL:`."""
        return f"{self.reason} {self.rule}" if self.rule else self.reason.value

    @property
    def link_message(self) -> str:
        """Shown beside one link, by `try` and the console."""
        return _LINK_MESSAGES[self.reason].format(rule=self.rule)

    @property
    def summary_message(self) -> str:
        """Shown beside a count in a run's summary."""
        return _SUMMARY_MESSAGES[self.reason].format(rule=self.rule)
