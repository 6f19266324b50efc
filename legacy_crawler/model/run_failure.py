"""Decides whether a run that has reached its end has failed nevertheless."""

from dataclasses import dataclass

from legacy_crawler.model.outcome import Failure
from legacy_crawler.model.task import Task

MIN_PAGE_COUNT = 20
MIN_PREVIOUS_RECORD_COUNT = 20
FAILED_STATUSES = (401, 403, 500)
FAILURE_DESCRIPTIONS = {
    Failure.LOAD_ERROR: "did not load",
    Failure.ERROR_STATUS: "answered 401, 403 or 500",
    Failure.SIGN_IN_FORM: "met a sign-in form",
    Failure.PAGE_FUNCTION: "had a page function that threw or timed out",
}


@dataclass(frozen=True)
class PageCounts:
    page_count: int
    """Without the pages that are exempt."""
    failure_counts: dict[Failure, int]
    has_loaded_page: bool
    """Whether a page has loaded with a status below 400."""
    main_cause: str | None
    """The most frequent error or error status."""

    def describe_run_failure(self, task: Task) -> str | None:
        """Return None if the pages let the run succeed."""
        cause = f" The most frequent cause: {self.main_cause}" if self.main_cause else ""
        cause = cause and cause.removesuffix(".") + "."
        if not self.has_loaded_page:
            return f"No page could be loaded.{cause}"
        failed_count = sum(self.failure_counts.values())
        is_within_limit = 100 * failed_count <= task.max_failed_percent * self.page_count
        if self.page_count < MIN_PAGE_COUNT or is_within_limit:
            return None
        parts = ", ".join(
            f"{count} {FAILURE_DESCRIPTIONS[failure]}"
            for failure, count in sorted(self.failure_counts.items(), key=lambda item: -item[1])
        )
        return (
            f"{failed_count} of {self.page_count} pages failed, which is over maxFailedPercent "
            f"({task.max_failed_percent:g}): {parts}.{cause}"
        )


def describe_missing_records(task: Task, previous_record_count: int) -> str | None:
    """For a run without records. Return None if it may succeed."""
    is_allowed = task.checks is not None and task.checks.min_rows == 0
    if is_allowed or previous_record_count < MIN_PREVIOUS_RECORD_COUNT:
        return None
    return (
        f"The run has no record, while the task's last successful run had {previous_record_count}. "
        'If that is expected, set "checks": {"minRows": 0}.'
    )
