"""Selects the load strategy for each page group: the pages of one label and host."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from legacy_crawler.injected.parameters import needs_browser
from legacy_crawler.loaders.auto.fingerprints import Fingerprint
from legacy_crawler.model.outcome import Comparison, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.model.task import Task

INITIAL_COMPARISON_COUNT = 3
INITIAL_COMPARISON_INTERVAL = 20
COMPARISON_INTERVAL_FACTOR = 4
MAX_COMPARISON_INTERVAL = 500
# Beyond this, a group's pages all differ, and an unseen fingerprint indicates nothing.
MAX_FINGERPRINT_COUNT = 20


class LoadStrategy(Enum):
    BROWSER = auto()
    HTML = auto()
    COMPARE = auto()


@dataclass
class PageGroup:
    name: str
    has_mismatch: bool = False
    match_count: int = 0
    comparison_interval: int = INITIAL_COMPARISON_INTERVAL
    pages_until_comparison: int = INITIAL_COMPARISON_INTERVAL
    html_timeout_milliseconds: int = 1000
    """A page function that takes longer without rendering is waiting for the page's scripts."""
    compared_features: Fingerprint = field(default_factory=set)
    fingerprint_count: int = 0

    def select_strategy(self, task: Task, request: Request) -> LoadStrategy:
        if self.has_mismatch or needs_browser(task, request):
            return LoadStrategy.BROWSER
        if request.needs_browser or self.match_count < INITIAL_COMPARISON_COUNT:
            return LoadStrategy.COMPARE
        self.pages_until_comparison -= 1
        if self.pages_until_comparison > 0:
            return LoadStrategy.HTML
        interval = COMPARISON_INTERVAL_FACTOR * self.comparison_interval
        self.comparison_interval = min(interval, MAX_COMPARISON_INTERVAL)
        self.pages_until_comparison = self.comparison_interval
        return LoadStrategy.COMPARE

    def record_match(self, fingerprint: Fingerprint) -> None:
        self.match_count += 1
        if self.has_unseen_fingerprint(fingerprint):
            self.fingerprint_count += 1
            self.compared_features |= fingerprint

    def has_unseen_fingerprint(self, fingerprint: Fingerprint) -> bool:
        """Return whether a page has a feature that no compared page had."""
        is_informative = self.fingerprint_count < MAX_FINGERPRINT_COUNT
        return is_informative and not fingerprint <= self.compared_features

    def record_group_result(self, outcome: Outcome, strategy: LoadStrategy) -> None:
        """Tell the store, through `outcome`, what a finished page means for this group."""
        if strategy is LoadStrategy.HTML:
            outcome.provisional_group = self.name
            return
        outcome.stats[f"rendering:BROWSER:{self.name}"] += 1
        if self.has_mismatch or strategy is LoadStrategy.COMPARE:
            outcome.comparison = Comparison(self.name, is_match=not self.has_mismatch)


class PageGroups:
    def __init__(self, mismatched_names: Iterable[str] = ()) -> None:
        self._groups = {name: PageGroup(name, has_mismatch=True) for name in mismatched_names}

    def get_group(self, request: Request) -> PageGroup:
        label = (request.label or "unlabelled").replace("\0", "")[:200]
        name = f"{label} pages on {request.host}"
        return self._groups.get(name) or self._groups.setdefault(name, PageGroup(name))
