"""A compiled regular expression, which chooses the engine for each text."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import regress

from legacy_crawler.model.regex import syntax
from legacy_crawler.model.regex.characters import compile_native_regex
from legacy_crawler.model.regex.complexity import NativeLimit, compute_native_limit
from legacy_crawler.model.regex.matcher import Matcher, StepLimitError, get_group_text
from legacy_crawler.model.regex.program import Program, compile_program

logger = logging.getLogger(__name__)

MAX_QUOTED_URL_LENGTH = 300
SEARCH_PREFIX = syntax.Repetition(
    syntax.Character("[^]"), 0, math.inf, is_greedy=False, group_indexes=range(0)
)


@dataclass(frozen=True)
class Match:
    start: int
    stop: int
    groups: list[str | None]
    """Starts with the whole match."""


@dataclass
class Pattern:
    """Without a `program`, every text goes to the native engine."""

    source: str
    name: str = ""
    """As the task spells it."""
    group_count: int = 0
    group_indexes_by_name: dict[str, list[int]] = field(default_factory=dict)
    native_limit: NativeLimit | None = None
    """The texts that it allows go to the native engine in spite of a `program`."""
    program: Program | None = None
    _has_logged_limit: bool = False

    def matches_text(self, text: str) -> bool:
        if self.program and not self._is_within_native_limit(text):
            return next(self.find_matches(text), None) is not None
        return compile_native_regex(self.source).find(text) is not None

    def find_matches(self, text: str) -> Iterator[Match]:
        """Yield the matches of a global search, up to the step limit."""
        if not self.program or self._is_within_native_limit(text):
            yield from self._find_native_matches(text)
            return
        matcher, position = Matcher(self.program, text), 0
        try:
            while position <= len(text) and (slots := matcher.find_match(position)):
                start, stop = slots[:2]
                groups = [get_group_text(text, slots, slot) for slot in range(0, len(slots), 2)]
                yield Match(start, stop, groups)
                position = stop + (start == stop)
        except StepLimitError:
            self._log_step_limit(text)

    def _is_within_native_limit(self, text: str) -> bool:
        return self.native_limit is not None and self.native_limit.allows_text(text)

    def _find_native_matches(self, text: str) -> Iterator[Match]:
        encoded = text.encode()  # regress counts bytes.
        for match in compile_native_regex(self.source).find_iter(text) or ():
            spans = map(match.group, range(self.group_count + 1))
            groups = [encoded[span].decode() if span else None for span in spans]
            start = len(encoded[: match.range().start].decode())
            yield Match(start, start + len(groups[0] or ""), groups)

    def _log_step_limit(self, url: str) -> None:
        if not self._has_logged_limit:
            self._has_logged_limit = True
            logger.warning(
                "The pattern %s backtracks too much on %s, which counts as no match. "
                "Remove its nested repetition or its backreference.",
                self.name,
                url[:MAX_QUOTED_URL_LENGTH],
            )


@cache
def compile_pattern(source: str, name: str) -> Pattern:
    """Raises `ValueError` with a validation error. `name` identifies the pattern in messages."""
    try:
        compile_native_regex(source)
    except regress.RegressError as error:
        raise ValueError(f"is not a valid JavaScript regular expression: {error}") from None
    parser = syntax.Parser(source)
    body = parser.parse_alternation()
    root: syntax.Node = syntax.Group(body, 0)
    if not (isinstance(body, syntax.Sequence) and body.items[:1] == [syntax.Assertion("^")]):
        root = syntax.Sequence([SEARCH_PREFIX, root])
    limit = compute_native_limit(root)
    program = None if limit.is_linear else compile_program(root, parser.group_count)
    names = dict(parser.group_indexes_by_name)
    return Pattern(source, name, parser.group_count, names, limit, program)
