"""The parameters that the injected script receives for one visit."""

from typing import NotRequired, TypedDict

from legacy_crawler.model.request import Request
from legacy_crawler.model.task import Task


class VisitParameters(TypedDict):
    """js/types.d.ts has the same type. The loaders add the keys that are not required."""

    stats: dict[str, int]
    timeout: int
    """pageFunctionTimeout in milliseconds; 0 for none."""
    isStartPage: bool
    isBelowMaxDepth: bool
    level: int | None
    """The index of the page's level in the crawling rules."""
    mayFollowRules: bool
    label: str | None
    """For the links that the rules select."""
    isBreadthFirst: bool
    clickTimeLimitMs: float
    """After this much click simulation, the remaining targets are left for another visit."""
    replay: list[tuple[int | None, int]]
    """The click path to the page state: a level index and a click index for each click."""
    firstClickIndex: int
    """The 1-based click target at which this visit continues an earlier one, or 0."""
    clickSamples: dict[str, str] | None
    """By element shape, the navigation type that earlier states of the click path found."""
    chainLabels: list[str | None]
    """The labels of the states that `replay` passes through, this one included."""
    passwordNames: list[str]
    """The parameters of the page's URL that hold a password."""
    needsPreparation: bool
    """Whether the page must be scrolled or clicked before the page function runs."""
    id: NotRequired[int]
    request: NotRequired[str]
    """The Request object, as JSON."""
    nofollow: NotRequired[bool]
    refresh: NotRequired[str]
    """The `Refresh` response header."""
    mayReload: NotRequired[bool]
    includesHtml: NotRequired[bool]
    """Whether the result includes the serialized document."""
    isCopy: NotRequired[bool]
    """Whether the page is a copy of a rendered document, for the workers."""


def build_visit_parameters(task: Task, request: Request, stats: dict[str, int]) -> VisitParameters:
    rules, depth = task.crawling_rules, request.depth
    first_click_depth = depth - len(request.click_path)
    return {
        "stats": stats,
        "timeout": task.page_function_timeout,
        "isStartPage": depth == 0,
        "isBelowMaxDepth": task.max_crawl_depth is None or depth < task.max_crawl_depth,
        "level": rules.get_level_index(depth) if rules else None,
        "mayFollowRules": bool(rules and (rules.max_level is None or depth + 1 < rules.max_level)),
        "label": rules.get_label(depth) if rules else None,
        "isBreadthFirst": bool(rules and rules.order == "BREADTH_FIRST"),
        "clickTimeLimitMs": task.page_load_timeout / 2,
        "replay": [
            (rules.get_level_index(click_depth), click_index)
            for click_depth, click_index in enumerate(request.click_path, first_click_depth)
            if rules
        ],
        "firstClickIndex": request.next_click_index,
        "clickSamples": request.click_samples,
        "chainLabels": _get_chain_labels(task, request),
        "passwordNames": [*request.url_passwords.names],
        "needsPreparation": _needs_preparation(task, request),
    }


def needs_browser(task: Task, request: Request) -> bool:
    """Whether `AUTO` must render `request`: it may neither send a POST twice nor omit clicks."""
    return request.method != "GET" or _needs_preparation(task, request)


def _get_chain_labels(task: Task, request: Request) -> list[str | None]:
    rules, depth = task.crawling_rules, request.depth
    if not (rules and request.click_path):
        return [request.label]
    intermediate_labels = map(rules.get_label, range(depth - len(request.click_path), depth - 1))
    return [request.first_label, *intermediate_labels, request.label]


def _needs_preparation(task: Task, request: Request) -> bool:
    rules = task.crawling_rules
    index = rules.get_level_index(request.depth) if rules else None
    level = rules.levels[index] if rules and index is not None else None
    simulates = level is not None and level.has_simulation
    return simulates or bool(request.click_path or task.max_infinite_scroll_height)
