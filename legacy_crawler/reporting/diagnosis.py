"""The findings that explain an empty or thin result, for the summary, `try` and the console."""

from collections.abc import Iterator

from legacy_crawler.job.trial import Trial
from legacy_crawler.logs.records import sanitize_log_text
from legacy_crawler.model.load_errors import LoadError, RobotsUnavailableError, describe_status
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.model.traps import get_trap_host
from legacy_crawler.reporting.evidence import (
    RESOURCE_ERROR_KEY,
    RESOURCE_TIMEOUT_KEY,
    SIGN_IN_KEY,
    Evidence,
    select_stats,
)
from legacy_crawler.reporting.formatting import format_count
from legacy_crawler.reporting.link_diagnosis import diagnose_missing_links
from legacy_crawler.visit.page_facts import PageFact

MAX_TRAP_FINDINGS = 10
ROBOTS_HINT = "ignoreRobotsTxt overrides it"
BLOCKED_WRITE_HINT = "If the content depends on it, set managedResources.allowNonGet to true."
HINT_BY_STATUS = {
    401: "The site requires credentials: put them in the URL, in customHttpHeaders or in cookies.",
    403: "The site refuses the crawler. It may require cookies, another User-Agent or a proxy.",
    407: "Check the proxy's credentials.",
    429: "The site limits its request rate; maxRequestsPerMinute sets a lower one.",
}
TEMPLATE_BY_STATS_KEY: dict[str, str] = {
    SIGN_IN_KEY: (
        "{pages} redirected to a sign-in form. To stay signed in, see cookies and "
        "cookiesPersistence."
    ),
    RESOURCE_TIMEOUT_KEY: (
        "{pages} ran without a script or XHR that exceeded resourceTimeout, so content may be "
        "missing. A record's hints name the resource."
    ),
    RESOURCE_ERROR_KEY: (
        "{pages} ran without a script or XHR that the site refused, so content may be missing. "
        "A record's hints name the resource."
    ),
    PageFact.HAS_BLOCKED_WRITE: (
        f"{{pages}} had a POST or another write blocked by managedResources. {BLOCKED_WRITE_HINT}"
    ),
    "page:nofollow": f"No links were taken from {{pages}} with nofollow; {ROBOTS_HINT}.",
}


def list_findings(evidence: Evidence) -> list[str]:
    """Each finding is a few sentences of plain text, without secrets or control characters."""
    findings = [
        *_diagnose_error_statuses(evidence),
        *_describe_page_stats(evidence),
        *diagnose_missing_links(evidence),
        *_diagnose_hash_routes(evidence),
        *_list_traps(evidence),
    ]
    if evidence.lacks_records:
        findings.append("There are no records: every page's output was skipped or dropped.")
    return [sanitize_log_text(finding) for finding in findings]


def list_trial_findings(trial: Trial) -> list[str]:
    findings = list_findings(Evidence.from_trial(trial))
    if trial.retried_error:
        findings.append(sanitize_log_text(_describe_retries(trial, trial.retried_error)))
    return findings


def _describe_retries(trial: Trial, error: LoadError) -> str:
    """Say what a crawl would do after `error`."""
    retries = f"up to {format_count(trial.task.max_page_retry_count, 'more time')}"
    delays = "with growing delays"
    if error.retry_after_seconds:
        delays = f"first after {error.retry_after_seconds:.0f} s as Retry-After asks"
    if isinstance(error, RobotsUnavailableError):
        return (
            f"robots.txt is unavailable, so it allows no page yet. A crawl would request it "
            f"{retries}, {delays}, and then record this error; {ROBOTS_HINT}."
        )
    if trial.record.get("loadErrorCode") is None:
        return (
            f"The first try failed: {error}. A crawl would request the page {retries}, {delays}. "
            "The last try is an ordinary page, as shown here."
        )
    return (
        f"A crawl would request the page {retries}, {delays}, and then record this error without "
        "running the page function. If the whole host is down, it waits up to maxOutageSecs."
    )


def _format_pages(evidence: Evidence, count: int) -> str:
    return "this page" if evidence.is_trial else format_count(count, "page")


def _capitalize(text: str) -> str:
    return text[0].upper() + text[1:]


def _diagnose_error_statuses(evidence: Evidence) -> Iterator[str]:
    """A few error pages among many are only counted."""
    is_common = evidence.error_page_count * 2 >= evidence.page_count
    if evidence.status_counts and (is_common or evidence.lacks_links):
        status, count = next(iter(evidence.status_counts.items()))
        pages = _capitalize(_format_pages(evidence, count))
        finding = f"{pages} answered {describe_status(status)} in place of the content."
        yield f"{finding} {HINT_BY_STATUS.get(status, '')}".rstrip()


def _describe_page_stats(evidence: Evidence) -> Iterator[str]:
    for key, template in TEMPLATE_BY_STATS_KEY.items():
        if (count := evidence.stats[key]) > 0:
            yield _capitalize(template.format(pages=_format_pages(evidence, count)))


def _diagnose_hash_routes(evidence: Evidence) -> Iterator[str]:
    if count := evidence.stats[SkipReason.DUPLICATE_FRAGMENT.link_stats_key]:
        yield (
            f"{format_count(count, 'link')} differed from a known URL only after the #. If the "
            "site has hash routes, such as #/products, set considerUrlFragment to true."
        )


def _list_traps(evidence: Evidence) -> list[str]:
    """Each node, and each resumed process, reports a host again."""
    messages = {get_trap_host(message): message for message in select_stats(evidence.stats, "trap")}
    return list(messages.values())[:MAX_TRAP_FINDINGS]
