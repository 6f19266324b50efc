"""An upper bound on the time that a backtracking engine takes.

Time multiplies at each ambiguous choice: one at which the next character fits two branches.
A repetition is ambiguous only at its delimiters: the characters that can both continue and
follow it, such as `/` in `.*/`. In a text with d delimiters, k such repetitions in sequence have
at most `comb(d + k, k)` paths, and each path takes a step for each character.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from legacy_crawler.model.regex import syntax
from legacy_crawler.model.regex.characters import (
    ANY_CHARACTER,
    END_OF_TEXT,
    build_character_class,
    build_character_mask,
)

MAX_NATIVE_STEPS = 3_000_000
MAX_LINEAR_FACTOR = 50


@dataclass(frozen=True)
class NativeLimit:
    """Selects the texts that take at most `MAX_NATIVE_STEPS`. js/links/patterns.js mirrors it."""

    max_cost: float
    """`MAX_NATIVE_STEPS`, divided by the factors that do not depend on the text."""
    length_exponent: int
    repetition_counts: list[tuple[str, int]]
    """Each character class of delimiters, with the number of repetitions that have it."""

    def allows_text(self, text: str) -> bool:
        cost = (len(text) + 1) ** self.length_exponent
        for delimiter_class, count in self.repetition_counts:
            cost *= math.comb(len(re.findall(delimiter_class, text)) + count, count)
        return bool(cost <= self.max_cost)

    @property
    def is_linear(self) -> bool:
        """Whether the native engine takes linear time, with a factor that suits any text."""
        has_small_factor = self.max_cost * MAX_LINEAR_FACTOR >= MAX_NATIVE_STEPS
        return has_small_factor and self.length_exponent == 1 and not self.repetition_counts


@dataclass
class PathCount:
    """The factors of the number of paths through a node."""

    log_factor: float = 0
    """Of the choices whose number does not depend on the text."""
    repetition_counts: Counter[int] = field(default_factory=Counter)
    """The ambiguous repetitions without a maximum count, by the mask of their delimiters."""


def compute_native_limit(root: syntax.Node) -> NativeLimit:
    count, length_exponent = _count_paths_with_lookarounds(root)
    return NativeLimit(
        MAX_NATIVE_STEPS * math.exp(-count.log_factor),
        length_exponent,
        [(build_character_class(mask), total) for mask, total in count.repetition_counts.items()],
    )


def _count_paths_with_lookarounds(root: syntax.Node) -> tuple[PathCount, int]:
    """Also return the exponent of the text's length in the steps of one path.

    A lookaround adds no path, but may run at every position of every path.
    """
    lookarounds: list[syntax.Node] = []
    count = _count_paths(root, END_OF_TEXT, lookarounds)
    bodies = [*map(_count_paths_with_lookarounds, lookarounds)]
    count.log_factor += max((body.log_factor for body, _ in bodies), default=0)
    degrees = (body.repetition_counts.total() + exponent - 1 for body, exponent in bodies)
    return count, 1 + max((max(degree, 1) for degree in degrees), default=0)


def _count_paths(node: syntax.Node, next_mask: int, lookarounds: list[syntax.Node]) -> PathCount:
    """`next_mask` has the characters that can follow `node`. `lookarounds` collects bodies."""
    match node:
        case syntax.Sequence(items):
            total = PathCount()
            for item in reversed(items):
                count = _count_paths(item, next_mask, lookarounds)
                total.log_factor += count.log_factor
                total.repetition_counts += count.repetition_counts
                next_mask = _build_first_mask(item, next_mask)
            return total
        case syntax.Alternation(options):
            return _count_alternation_paths(options, next_mask, lookarounds)
        case syntax.Repetition():
            return _count_repetition_paths(node, next_mask, lookarounds)
        case syntax.Group(body):
            return _count_paths(body, next_mask, lookarounds)
        case syntax.Lookaround(body):
            lookarounds.append(body)
            return PathCount()
        case _:
            return PathCount()


def _count_alternation_paths(
    options: list[syntax.Node], next_mask: int, lookarounds: list[syntax.Node]
) -> PathCount:
    """No option has more paths than the most repetitions have with all options' delimiters."""
    counts = [_count_paths(option, next_mask, lookarounds) for option in options]
    masks = [_build_first_mask(option, next_mask) for option in options]
    is_ambiguous = sum(masks) != reduce(or_, masks)
    log_factor = max(count.log_factor for count in counts) + is_ambiguous * math.log(len(options))
    delimiter_mask = reduce(or_, (mask for count in counts for mask in count.repetition_counts), 0)
    repetition_count = max(count.repetition_counts.total() for count in counts)
    return PathCount(log_factor, +Counter({delimiter_mask: repetition_count}))


def _count_repetition_paths(
    node: syntax.Repetition, next_mask: int, lookarounds: list[syntax.Node]
) -> PathCount:
    if node.max_count == 0:
        return PathCount()
    body_mask = _build_first_mask(node.body, 0)
    body_count = _count_paths(
        node.body, next_mask | body_mask if node.max_count > 1 else next_mask, lookarounds
    )
    delimiter_mask = body_mask & next_mask
    if node.max_count == math.inf:
        if body_count != PathCount():
            return PathCount(math.inf)
        return PathCount(0, Counter([delimiter_mask] if delimiter_mask else []))
    max_count = int(node.max_count)
    choice_count = max_count - node.min_count + 1 if delimiter_mask else 1
    return PathCount(
        body_count.log_factor * max_count + math.log(choice_count),
        Counter({mask: count * max_count for mask, count in body_count.repetition_counts.items()}),
    )


def _build_first_mask(node: syntax.Node, next_mask: int) -> int:
    """Return the characters with which `node`, followed by `next_mask`, can begin."""
    match node:
        case syntax.Character(source):
            return build_character_mask(source)
        case syntax.Sequence(items):
            return reduce(lambda mask, item: _build_first_mask(item, mask), items[::-1], next_mask)
        case syntax.Alternation(options):
            return reduce(or_, (_build_first_mask(option, next_mask) for option in options))
        case syntax.Repetition(body, min_count):
            return _build_first_mask(body, next_mask) | (0 if min_count else next_mask)
        case syntax.Group(body):
            return _build_first_mask(body, next_mask)
        case syntax.Backreference():
            return ANY_CHARACTER | next_mask
        case _:
            return next_mask
