"""What a diagnosis is based on, taken from a stored run or from the one page of a trial."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from legacy_crawler.job.trial import Trial
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.model.task import Task
from legacy_crawler.store import Run, RunInfo
from legacy_crawler.store.error_statuses import count_error_statuses
from legacy_crawler.visit.page_facts import PageFact

ACCEPTED_LINKS_KEY = "link:offered to the queue"
SIGN_IN_KEY = "page:sign_in"
RESOURCE_TIMEOUT_KEY = "page:resource_timeout"
RESOURCE_ERROR_KEY = "page:resource_error"


@dataclass(frozen=True)
class Evidence:
    task: Task
    stats: Counter[str]
    page_count: int
    status_counts: Mapping[int, int]
    """The number of pages for each status of 400 or above, the most common first."""
    lacks_links: bool
    """Whether every page has been visited, and none led to another."""
    unmatched_urls: Collection[str] = ()
    """Samples of the links that matched no pseudo-URL."""
    lacks_records: bool = False
    is_trial: bool = False

    @classmethod
    def from_run(
        cls, run: Run, info: RunInfo, task: Task, unmatched_urls: Collection[str] = ()
    ) -> Self:
        """Blocks while it reads the store."""
        stats = Counter(run.get_stats())
        is_exhausted = bool(info.crawled) and not info.queued
        return cls(
            task,
            stats,
            info.crawled,
            count_error_statuses(run),
            lacks_links=is_exhausted and not _has_followed_links(stats),
            unmatched_urls=unmatched_urls,
            lacks_records=is_exhausted and not info.records,
        )

    @classmethod
    def from_trial(cls, trial: Trial) -> Self:
        status = trial.record.get("responseStatus") or 0
        decisions = trial.link_decisions
        skips = [(decision.skip, decision.url) for decision in decisions if decision.skip]
        # Only the decisions include duplicates and robots.txt, which a run finds later.
        link_counts = Counter(f"link:{skip.stats_name}" for skip, _ in skips)
        return cls(
            trial.task,
            trial.stats | link_counts,
            1,
            {status: 1} if status >= HTTPStatus.BAD_REQUEST else {},
            lacks_links=len(skips) == len(decisions),
            unmatched_urls=[
                url for skip, url in skips if skip.reason is SkipReason.NO_MATCHING_PSEUDO_URL
            ],
            is_trial=True,
        )

    @property
    def error_page_count(self) -> int:
        return sum(self.status_counts.values())


def select_stats(stats: Mapping[str, int], kind: str) -> Counter[str]:
    """Return the positive counts of the keys `kind:*`, by the rest of the key."""
    prefix = f"{kind}:"
    return +Counter(
        {key.removeprefix(prefix): count for key, count in stats.items() if key.startswith(prefix)}
    )


def _has_followed_links(stats: Counter[str]) -> bool:
    """A start page's link to itself is accepted too, and is then found to be a duplicate."""
    accepted_count = stats[ACCEPTED_LINKS_KEY]
    has_deeper_pages = stats["page:loaded"] > stats[PageFact.IS_SURVEYED]
    return accepted_count > (0 if has_deeper_pages else stats[SkipReason.DUPLICATE.link_stats_key])
