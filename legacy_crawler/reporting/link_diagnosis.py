"""Explains why the start pages, or the page of a trial, gave no link to follow."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, product

from legacy_crawler.model.skip_reason import Skip, SkipReason
from legacy_crawler.reporting.evidence import (
    RESOURCE_ERROR_KEY,
    RESOURCE_TIMEOUT_KEY,
    SIGN_IN_KEY,
    Evidence,
    select_stats,
)
from legacy_crawler.reporting.formatting import format_count, format_single_line
from legacy_crawler.visit.page_facts import RESOURCE_STATUS_KIND, PageFact

MAX_COMPARED_URLS = 100
MAX_COMPARED_PATTERNS = 20
# Each has a finding of its own, and means that the page lacked its content.
MISSING_CONTENT_KEYS = (
    PageFact.HAS_BLOCKED_WRITE,
    RESOURCE_ERROR_KEY,
    RESOURCE_TIMEOUT_KEY,
    SIGN_IN_KEY,
)
WAIT_HINT = "wait for the content in the page function, with await or willFinishLater()"
WORKER_WAIT_HINT = "set simulateScroll in crawlingRules, which waits for the page's requests"
RENDERING_HINT = 'set "rendering" to BROWSER, since HTML runs no scripts'


def diagnose_missing_links(evidence: Evidence) -> Iterator[str]:
    """Yield nothing if the pages were error pages or had nofollow, which are reported anyway."""
    stats = evidence.stats
    if not evidence.lacks_links or stats[PageFact.IS_SURVEYED] <= stats["page:nofollow"]:
        return
    if cause := _find_task_cause(evidence):
        yield f"No link to follow: {cause}."
    elif stats[PageFact.HAS_PENDING_REQUESTS]:
        yield (
            f"No link to follow: {_get_subject(evidence)} was still waiting for an XHR or fetch "
            f"when it was read, so its content may not have arrived. To get it, "
            f"{_get_late_content_hint(evidence)}."
        )
        yield from _diagnose_pseudo_urls(evidence)
    elif findings := list(_diagnose_pseudo_urls(evidence)):
        yield from findings
    elif cause := _find_page_cause(evidence):
        yield f"No link to follow: {cause}."


def _get_subject(evidence: Evidence) -> str:
    if evidence.is_trial:
        return "the page"
    return "the start page" if evidence.page_count == 1 else "a start page"


def _get_late_content_hint(evidence: Evidence) -> str:
    if evidence.task.mode == "HTML":
        return RENDERING_HINT
    return WAIT_HINT if evidence.task.workers is None else WORKER_WAIT_HINT


def _find_task_cause(evidence: Evidence) -> str | None:
    """Return why the task looks for no links, if it does not."""
    task, stats = evidence.task, evidence.stats
    if task.max_crawl_depth == 0:
        return "maxCrawlDepth is 0"
    if stats[PageFact.SKIPS_LINKS] >= stats[PageFact.IS_SURVEYED]:
        return "the page function called skipLinks()"
    if task.clickable_elements_selector or task.crawling_rules or task.workers is not None:
        return None
    if _count_skips(evidence):
        return None
    suffix = "" if task.crawl_purls else " and no pseudo-URL (crawlPurls)"
    return f"the task has no clickableElementsSelector{suffix}"


def _diagnose_pseudo_urls(evidence: Evidence) -> Iterator[str]:
    task = evidence.task
    if not (count := evidence.stats[SkipReason.NO_MATCHING_PSEUDO_URL.link_stats_key]):
        return
    prefix = f"{format_count(count, 'link')} found"
    if not task.crawl_purls:
        yield f"{prefix}, but the task has no pseudo-URL (crawlPurls) to follow them by."
        return
    patterns = [entry.value for entry in task.crawl_purls[:MAX_COMPARED_PATTERNS] if entry.value]
    urls = islice(evidence.unmatched_urls, MAX_COMPARED_URLS)
    if nearest := max(product(urls, patterns), key=_compute_similarity, default=None):
        yield (
            f"{prefix}, none matched a pseudo-URL; nearest:\n"
            f"  link        {format_single_line(nearest[0])}\n"
            f"  pseudo-URL  {format_single_line(nearest[1])}"
        )
    else:
        yield f"{prefix}, none matched a pseudo-URL."
    if not task.consider_url_fragment and any(map(_has_literal_fragment, patterns)):
        yield "A pseudo-URL with a # can match only if considerUrlFragment is true."


def _has_literal_fragment(pattern: str) -> bool:
    before, number_sign, _ = pattern.partition("#")
    return bool(number_sign) and before.count("[") == before.count("]")


def _compute_similarity(pair: tuple[str, str]) -> float:
    url, pattern = pair
    return SequenceMatcher(None, url[:150], pattern[:150], autojunk=False).ratio()


def _count_skips(evidence: Evidence) -> int:
    link_counts = select_stats(evidence.stats, "link")
    return sum(count for name, count in link_counts.items() if Skip.parse_stats_name(name))


def _find_page_cause(evidence: Evidence) -> str | None:
    """Return None if the skip reasons, the unmatched rules or another finding give the cause."""
    task, stats = evidence.task, evidence.stats
    selector = format_single_line(task.clickable_elements_selector or "")
    hint = _get_late_content_hint(evidence)
    statuses = " or ".join(select_stats(stats, RESOURCE_STATUS_KIND))
    refusal = statuses and f"the site answered one of its scripts or XHRs with {statuses}"
    if _count_skips(evidence) or any(stats[key] > 0 for key in MISSING_CONTENT_KEYS):
        return None
    if not stats[PageFact.HAS_ANCHORS] and not stats[PageFact.HAS_CLICKABLES]:
        is_one_page = evidence.page_count == 1
        subject = f"{_get_subject(evidence)} had no" if is_one_page else "no start page had"
        if refusal:
            return f"{subject} links, and {refusal}"
        if stats[PageFact.HAS_SCRIPTS]:
            return f"{subject} links yet when it was read. If its scripts add them, {hint}"
        return f"{subject} links"
    if not selector or task.crawling_rules:
        return None
    if stats[PageFact.HAS_CLICKABLES]:
        cause = f'clickableElementsSelector "{selector}" matched elements, but none led to a URL'
        needs_scripts = task.mode == "HTML" and stats[PageFact.HAS_SCRIPTS]
        return f"{cause}. If scripts handle their clicks, {hint}" if needs_scripts else cause
    cause = f'{_get_subject(evidence)} has links, but clickableElementsSelector "{selector}" '
    if refusal:
        return f"{cause}matched no element, and {refusal}"
    if stats[PageFact.HAS_SCRIPTS]:
        return f"{cause}matched no element yet. If scripts add those elements later, {hint}"
    return f"{cause}matched no element"
