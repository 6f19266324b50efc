"""Records the result of a page function, and classifies errors."""

import re

from legacy_crawler.injected.events import Result, parse_value
from legacy_crawler.model.request import Page, format_timestamp


def record_result(page: Page, result: Result) -> None:
    if result.started_at and result.finished_at:
        # The page has its own clock, and the timestamps must stay in order.
        started_at = max(format_timestamp(result.started_at / 1000), page.loading_finished_at or "")
        page.page_function_started_at = started_at
        page.page_function_finished_at = max(
            format_timestamp(result.finished_at / 1000), started_at
        )
    if result.error:
        page.errors.append(result.error)
    try:
        page.page_function_result = parse_value(result.text)
    except ValueError as error:
        page.errors.append(f"The result {error}")


def get_error_cause(error_info: str) -> str:
    """Return the first line without its URLs, so that errors can be grouped by it."""
    return re.sub(r"https?://(?!<)\S+", "URL", error_info.partition("\n")[0])[:200]
