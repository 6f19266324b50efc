"""Parses a valid JavaScript regular expression without flags into a syntax tree."""

import math
import re
from collections import defaultdict, deque
from dataclasses import dataclass

TOKEN = re.compile(
    r"""
    (?P<quantifier> (?: [*+?] | \{\d+(?:,\d*)?\} ) \?? )
    | (?P<lookaround> \(\?<?[=!] )
    | (?P<modifiers> \(\?[ims-]*: )
    | (?P<group> \( (?:\?<[^>]*>)? )
    | (?P<assertion> [$^] | \\[bB] )
    | (?P<digits> \\\d+ )
    | (?P<name> \\k<[^][\\^$.*+?(){}|>]+> )
    | (?P<character> \[(?:\\.|[^]\\])*\] | \\(?:c[A-Za-z]|x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|.) | . )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
OCTAL_ESCAPE = re.compile(r"\\(?:[0-3][0-7]{0,2}|[4-7][0-7]?|[89])")
QUANTIFIER_BOUNDS = {"*": (0, math.inf), "+": (1, math.inf), "?": (0, 1)}


@dataclass
class Character:
    source: str
    """A regular expression that matches one character."""


@dataclass
class Assertion:
    source: str


@dataclass
class Backreference:
    group_index: int
    ignores_case: bool


@dataclass
class Sequence:
    items: list[Node]
    """In the order of matching, which a lookbehind reverses."""


@dataclass
class Alternation:
    options: list[Node]


@dataclass
class Group:
    body: Node
    index: int


@dataclass
class Lookaround:
    body: Node
    is_behind: bool
    is_negative: bool


@dataclass
class Repetition:
    body: Node
    min_count: int
    max_count: float
    is_greedy: bool
    group_indexes: range
    """The groups in `body`, which each iteration resets."""


type Node = (
    Character | Assertion | Backreference | Sequence | Alternation | Group | Lookaround | Repetition
)


class Parser:
    def __init__(self, source: str) -> None:
        self._tokens = deque((f"{token.lastgroup}", token[0]) for token in TOKEN.finditer(source))
        openings = [text for kind, text in self._tokens if kind == "group"]
        self.group_count = len(openings)
        self.group_indexes_by_name: dict[str, list[int]] = defaultdict(list)
        for index, opening in enumerate(openings, 1):
            if name := opening[3:-1]:
                self.group_indexes_by_name[name].append(index)
        self._next_group_index = 1

    def parse_alternation(self, flags: str = "", *, is_backward: bool = False) -> Node:
        """Parse up to the end of the source, or up to and including the next unmatched `)`."""
        options: list[list[Node]] = [[]]
        while self._tokens and (token := self._tokens.popleft())[1] != ")":
            if token[1] == "|":
                options.append([])
                continue
            first_index = self._next_group_index
            node = self._parse_atom(*token, flags, is_backward=is_backward)
            if self._tokens and self._tokens[0][0] == "quantifier":
                group_indexes = range(first_index, self._next_group_index)
                node = _build_repetition(node, self._tokens.popleft()[1], group_indexes)
            options[-1].append(node)
        sequences: list[Node] = [
            Sequence(items[::-1] if is_backward else items) for items in options
        ]
        return Alternation(sequences) if len(sequences) > 1 else sequences[0]

    def _parse_atom(self, kind: str, text: str, flags: str, *, is_backward: bool) -> Node:
        match kind:
            case "assertion":
                return Assertion(text)
            case "group":
                index = self._next_group_index
                self._next_group_index += 1
                return Group(self.parse_alternation(flags, is_backward=is_backward), index)
            case "modifiers":
                added, _, removed = text[2:-1].partition("-")
                flags = "".join(sorted({*flags, *added} - {*removed}))
                return self.parse_alternation(flags, is_backward=is_backward)
            case "lookaround":
                body = self.parse_alternation(flags, is_backward="<" in text)
                return Lookaround(body, is_behind="<" in text, is_negative="!" in text)
            case "digits" if text[1] != "0" and int(text[1:]) <= self.group_count:
                return Backreference(int(text[1:]), "i" in flags)
            case "name" if self.group_indexes_by_name:
                # At most one group with a name has matched, and the others are empty.
                indexes = self.group_indexes_by_name[text[3:-1]]
                return Sequence([Backreference(index, "i" in flags) for index in indexes])
        source = self._split_character(kind, text)
        return Character(f"(?{flags}:{source})" if flags else source)

    def _split_character(self, kind: str, text: str) -> str:
        """An escape that refers to nothing is one character, and literal text after it."""
        if octal := OCTAL_ESCAPE.match(text):
            source, remainder = octal[0], text[octal.end() :]
        elif kind == "name":
            source, remainder = "k", text[2:]
        elif text == r"\c":
            source, remainder = r"\\", "c"
        else:
            return text
        self._tokens.extendleft(("character", character) for character in reversed(remainder))
        return source


def _build_repetition(body: Node, quantifier: str, group_indexes: range) -> Repetition:
    is_greedy = not quantifier[1:].endswith("?")
    if quantifier[0] in QUANTIFIER_BOUNDS:
        return Repetition(body, *QUANTIFIER_BOUNDS[quantifier[0]], is_greedy, group_indexes)
    bounds = quantifier.strip("{}?").split(",")
    max_count = float(bounds[-1] or math.inf)
    return Repetition(body, int(bounds[0]), max_count, is_greedy, group_indexes)
