"""Compiles a syntax tree to the instructions that matcher.py and js/links/regex_matcher.js run.

| Instruction | Effect |
|---|---|
| `character, source, direction` | Consume a character that matches `source` |
| `backreference, slot, direction, ignores_case` | Consume the text of the group at `slot` |
| `assert, source` | Fail unless `^`, `$`, `\\b` or `\\B` holds |
| `lookaround, next, is_negative` | Run the instructions that follow, then continue at `next` |
| `split, first, second` | Continue at `first`, and if that fails, at `second` |
| `jump, target` | Continue at `target` |
| `save, slot` | Store the position. Group n has the slots 2n and 2n + 1 |
| `clear, start, stop` | Reset a range of slots |
| `enter`, `leave` | Enclose an optional iteration, which fails if it consumes nothing |
| `match` | Succeed |
"""

import math
from dataclasses import dataclass
from typing import Any

from legacy_crawler.model.regex import syntax

MAX_INSTRUCTIONS = 100_000
MAX_STEPS = 1_000_000
LOOKAROUND_STEPS_PER_CHARACTER = 100

type Instruction = list[Any]


@dataclass(frozen=True)
class Program:
    instructions: list[Instruction]
    slot_count: int
    referenced_slots: list[int]
    """The slots that backreferences read, which makes them part of the matcher's state."""
    steps_per_character: int
    """A search's limit. Only backreferences and lookarounds can exceed it."""
    max_steps: int = MAX_STEPS
    """The limit for all searches in one text."""


def compile_program(root: syntax.Node, group_count: int) -> Program:
    """Raises `ValueError` if counted repetitions expand to over `MAX_INSTRUCTIONS`."""
    compiler = _Compiler()
    compiler.emit_node(root, 1)
    instructions = [*compiler.instructions, ["match"]]
    starts = {instruction[1] for instruction in instructions if instruction[0] == "backreference"}
    return Program(
        instructions,
        slot_count=2 * (group_count + 1),
        referenced_slots=sorted(slot for start in starts for slot in (start, start + 1)),
        steps_per_character=2 * len(instructions) + LOOKAROUND_STEPS_PER_CHARACTER,
    )


class _Compiler:
    def __init__(self) -> None:
        self.instructions: list[Instruction] = []

    def emit_node(self, node: syntax.Node, direction: int) -> None:
        """`direction` is -1 in a lookbehind, and 1 elsewhere."""
        match node:
            case syntax.Character(source):
                self._emit_instruction("character", source, direction)
            case syntax.Assertion(source):
                self._emit_instruction("assert", source)
            case syntax.Backreference(index, ignores_case):
                self._emit_instruction("backreference", 2 * index, direction, ignores_case)
            case syntax.Sequence(items):
                for item in items:
                    self.emit_node(item, direction)
            case syntax.Alternation(options):
                self._emit_alternation(options, direction)
            case syntax.Group(body, index):
                self._emit_instruction("save", 2 * index + (direction < 0))
                self.emit_node(body, direction)
                self._emit_instruction("save", 2 * index + (direction > 0))
            case syntax.Lookaround(body, is_behind, is_negative):
                lookaround = self._emit_instruction("lookaround")
                self.emit_node(body, -1 if is_behind else 1)
                self._emit_instruction("match")
                lookaround += [len(self.instructions), is_negative]
            case syntax.Repetition():
                self._emit_repetition(node, direction)

    def _emit_instruction(self, *parts: object) -> Instruction:
        """Return the instruction, so that a forward target can be appended later."""
        if len(self.instructions) >= MAX_INSTRUCTIONS:
            raise ValueError("has repetition counts that are too large; use + or * for {n,m}")
        self.instructions.append(instruction := [*parts])
        return instruction

    def _emit_split(self) -> Instruction:
        return self._emit_instruction("split", len(self.instructions) + 1)

    def _emit_alternation(self, options: list[syntax.Node], direction: int) -> None:
        jumps = []
        for option in options[:-1]:
            split = self._emit_split()
            self.emit_node(option, direction)
            jumps.append(self._emit_instruction("jump"))
            split.append(len(self.instructions))
        self.emit_node(options[-1], direction)
        for jump in jumps:
            jump.append(len(self.instructions))

    def _emit_repetition(self, node: syntax.Repetition, direction: int) -> None:
        for _ in range(node.min_count):
            self._emit_iteration(node, direction, is_optional=False)
        loop_start, splits = len(self.instructions), []
        is_unbounded = node.max_count == math.inf
        for _ in range(1 if is_unbounded else int(node.max_count) - node.min_count):
            splits.append(self._emit_split())
            self._emit_iteration(node, direction, is_optional=True)
        if is_unbounded:
            self._emit_instruction("jump", loop_start)
        for split in splits:
            split.insert(2 if node.is_greedy else 1, len(self.instructions))

    def _emit_iteration(
        self, node: syntax.Repetition, direction: int, *, is_optional: bool
    ) -> None:
        if isinstance(node.body, syntax.Character):
            return self.emit_node(node.body, direction)
        self._emit_instruction("clear", 2 * node.group_indexes.start, 2 * node.group_indexes.stop)
        if is_optional:
            self._emit_instruction("enter")
        self.emit_node(node.body, direction)
        if is_optional:
            self._emit_instruction("leave")
