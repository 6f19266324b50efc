"""Crawling rules: which links to follow on each level."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from legacy_crawler.model.fields import AnyCase, OneOrMany, TaskModel
from legacy_crawler.model.pseudo_url import escape

FOLLOW_RULES = ("positions", "followText", "followUrl", "followInternal", "followExternal")
SKIP_RULES = ("skipText", "skipUrl")


def _split_patterns(value: Any) -> Any:
    patterns = value.split(";") if isinstance(value, str) else value
    if not isinstance(patterns, list):
        return value
    trimmed = (" ".join(p.split()) if isinstance(p, str) else p for p in patterns)
    return [pattern for pattern in trimmed if pattern != ""]


Patterns = Annotated[list[str], BeforeValidator(_split_patterns)]


class Level(TaskModel):
    positions: Annotated[list[str], OneOrMany] = []
    """CSS selectors, or XPath if they start with / or (. Links there are followed, in order."""
    follow_text: Patterns = []
    """Follow links whose whole text matches. * stands for any text."""
    skip_text: Patterns = []
    """Never follow links whose whole text matches."""
    follow_url: Patterns = []
    """Follow links whose URL contains one of these."""
    skip_url: Patterns = []
    """Never follow links whose URL contains one of these."""
    follow_internal: bool = False
    """Follow all links to the page's own host."""
    follow_external: bool = False
    """Follow all links to other hosts."""
    url_from_onclick: bool = False
    """Extract the URL from an element's onclick, without running it."""
    url_transformation: str | None = None
    """function (url, element): returns the URL to use, or null to drop the link."""
    simulate_click: bool = False
    """Click the selected elements. A resulting page state is a page of the next level."""
    simulate_scroll: bool = False
    """Scroll until no more content arrives, before the page function."""
    use_for_next_levels: bool = False
    """Later levels with no rules of their own inherit these."""
    label: str | None = None
    """The label of the pages that this level finds."""
    page_url: str | None = None
    """A sample page for the picker. It has no effect on a crawl."""

    @property
    def has_rules(self) -> bool:
        return bool(self.model_dump(exclude_defaults=True).keys() - {"page_url", "label"})

    @property
    def has_simulation(self) -> bool:
        return self.simulate_click or self.simulate_scroll

    def list_rules(self) -> list[tuple[str, str]]:
        """Return each follow or skip rule as (key, pattern). A flag's pattern is empty."""
        fields = self.model_dump(by_alias=True)
        return [
            (key, pattern)
            for key in FOLLOW_RULES + SKIP_RULES
            for pattern in ([""] if fields[key] is True else fields[key] or [])
        ]


class CrawlingRules(TaskModel):
    order: Annotated[Literal["BREADTH_FIRST", "DEPTH_FIRST"], AnyCase] = "BREADTH_FIRST"
    """Whether lower or higher levels go first."""
    max_level: PositiveInt | None = None
    """Pages at this level are visited, but rules add no links from them."""
    levels: list[Level] = Field(default=[], max_length=1000)
    """The first selects links on start pages, the second on the pages that those lead to."""

    def get_level_index(self, depth: int) -> int | None:
        """Return the index of the level whose rules apply to pages at `depth`."""
        if depth < len(self.levels) and self.levels[depth].has_rules:
            return depth
        earlier = reversed(range(min(depth, len(self.levels))))
        return next((index for index in earlier if self.levels[index].use_for_next_levels), None)

    def get_label(self, depth: int) -> str | None:
        """Return the label of links found at `depth`. A level that inherits rules may set it."""
        own_label = self.levels[depth].label if depth < len(self.levels) else None
        index = self.get_level_index(depth)
        return own_label or (None if index is None else self.levels[index].label)


def format_rule_name(index: int, key: str, pattern: str) -> str:
    return f"level {index + 1} {key}" + (f' "{pattern}"' if pattern else "")


def wildcard_to_regex(pattern: str, *, whole: bool) -> str:
    """Return a JavaScript regular expression for `pattern`, in which * matches any text."""
    first, *rest = re.split(r"\*+", pattern if whole else f"*{pattern}*")
    # Each literal is matched at its first occurrence without backtracking, in linear time.
    middle = (f"(?=(.*?{escape(literal)}))\\{n}" for n, literal in enumerate(rest[:-1], 1))
    suffix = f".*{escape(rest[-1])}" if rest else ""
    return f"^{escape(first)}{'(?:)'.join(middle)}{suffix}$"
