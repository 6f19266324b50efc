"""Lists a run's counts: errors, statuses, retries, skipped links and unmatched rules."""

from collections import Counter
from collections.abc import Iterator, Mapping

from legacy_crawler.model.load_errors import describe_status
from legacy_crawler.model.rules import format_rule_name
from legacy_crawler.model.skip_reason import Skip
from legacy_crawler.model.task import Task
from legacy_crawler.reporting.evidence import Evidence, select_stats
from legacy_crawler.reporting.formatting import format_single_line
from legacy_crawler.store.committing import MAX_STAT_NAME_LENGTH
from legacy_crawler.store.provisional import get_mismatch_key

MAX_ERROR_LINES = 5
MAX_SECTION_LINES = 12
BLOCKED_HEADING = "Requests blocked during link discovery (allowedClickRequests lets them through)"


def describe_stats(
    evidence: Evidence, urls_by_status: Mapping[int, list[str]], *, is_complete: bool
) -> Iterator[str]:
    """`urls_by_status` holds examples for the most common of the error statuses."""
    yield from _format_counts("Errors", select_stats(evidence.stats, "error"), MAX_ERROR_LINES)
    yield from _describe_error_statuses(evidence.status_counts, urls_by_status)
    yield from _format_counts("Retries", select_stats(evidence.stats, "retry"), MAX_ERROR_LINES)
    yield from _format_counts("Start URLs not visited", _count_skips(evidence, "start URL"))
    yield from _format_counts("Links not followed", _count_skips(evidence, "link"))
    yield from _format_counts(BLOCKED_HEADING, select_stats(evidence.stats, "blocked"))
    # A rule cannot be expected to match on an error page.
    if evidence.stats["page:loaded"] and evidence.page_count > evidence.error_page_count:
        match_status = "never matched" if is_complete else "have not matched so far"
        unmatched_rules = _list_unmatched_rules(evidence.task, evidence.stats)
        yield from _format_section(f"Crawling rules that {match_status}", unmatched_rules)
    yield from _format_section("Rendering", _describe_page_groups(evidence))


def _describe_error_statuses(
    status_counts: Mapping[int, int], urls_by_status: Mapping[int, list[str]]
) -> Iterator[str]:
    if status_counts:
        yield "Pages that answered 400 or above:"
    width = len(f"{max(status_counts.values(), default=0):,}")
    for status, count in status_counts.items():
        yield f"  {count:>{width},}  {describe_status(status)}"
        for url in urls_by_status.get(status, ()):
            yield f"  {'':{width}}    {format_single_line(url)}"


def _count_skips(evidence: Evidence, kind: str) -> Counter[str]:
    """By message."""
    return Counter(
        {
            skip.summary_message: count
            for name, count in select_stats(evidence.stats, kind).items()
            if (skip := Skip.parse_stats_name(name))
        }
    )


def _format_counts(
    heading: str, counts: Counter[str], max_lines: int = MAX_SECTION_LINES
) -> Iterator[str]:
    width = len(f"{max(counts.values(), default=0):,}")
    lines = [
        f"{count:>{width},}  {format_single_line(name)}" for name, count in counts.most_common()
    ]
    return _format_section(heading, lines, max_lines)


def _format_section(
    heading: str, lines: list[str], max_lines: int = MAX_SECTION_LINES
) -> Iterator[str]:
    if lines:
        yield f"{heading}:"
        yield from (f"  {line}" for line in lines[:max_lines])
    if len(lines) > max_lines:
        yield f"  ... and {len(lines) - max_lines:,} more"


def _list_unmatched_rules(task: Task, stats: Mapping[str, int]) -> list[str]:
    levels = task.crawling_rules.levels if task.crawling_rules else []
    names = (
        format_rule_name(index, *rule)
        for index, level in enumerate(levels)
        for rule in level.list_rules()
    )
    return [
        format_single_line(name)
        for name in names
        if f"rule:{name}"[:MAX_STAT_NAME_LENGTH] not in stats
    ]


def _describe_page_groups(evidence: Evidence) -> list[str]:
    html_counts = select_stats(evidence.stats, "rendering:HTML")
    browser_counts = select_stats(evidence.stats, "rendering:BROWSER")
    lines = []
    for group, _ in (html_counts + browser_counts).most_common():
        html_count, browser_count = html_counts[group], browser_counts[group]
        if get_mismatch_key(group) in evidence.stats:
            strategy = "BROWSER, since results or links differ without it"
        elif html_count:
            strategy = f"HTML for {html_count:,}, BROWSER for {browser_count:,} samples and checks"
        else:
            strategy = f"BROWSER for all {browser_count:,}, with no difference found"
        lines.append(f"{format_single_line(group)}: {strategy}")
    return lines
