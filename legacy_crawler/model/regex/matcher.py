"""Runs a program by backtracking, and never repeats a state.

js/links/regex_matcher.js mirrors it.
"""

from legacy_crawler.model.regex.characters import matches_character
from legacy_crawler.model.regex.program import Program

UNSET = -1

type Slots = tuple[int, ...]


class StepLimitError(Exception):
    """The search was stopped without an answer."""


class Matcher:
    def __init__(self, program: Program, text: str) -> None:
        self._program = program
        self._text = text
        self._step_count = 0
        self._step_limit = 0

    def find_match(self, position: int) -> Slots | None:
        """Return the slots of the first match from `position`. Raises `StepLimitError`."""
        program = self._program
        search_steps = program.steps_per_character * (len(self._text) + 1)
        self._step_limit = min(self._step_count + search_steps, program.max_steps)
        return self._run_instructions(0, position, (UNSET,) * program.slot_count)

    def _run_instructions(self, address: int, position: int, slots: Slots) -> Slots | None:  # noqa: C901
        instructions, referenced_slots = self._program.instructions, self._program.referenced_slots
        alternatives = [(address, position, slots, True)]
        visited_states: set[int] = set()
        radix = len(self._text) + 2  # The number of values of a slot: each position, and UNSET.
        while alternatives:
            address, position, slots, has_consumed = alternatives.pop()
            is_matching = True
            while is_matching:
                instruction = instructions[address]
                address += 1
                match instruction:
                    case ["character", source, direction]:
                        is_matching = self._test_character(source, position - (direction < 0))
                        position, has_consumed = position + direction, True
                    case ["split", first, second]:
                        self._count_step()
                        state = (address * radix + position) * 2 + has_consumed
                        for slot in referenced_slots:
                            state = state * radix + slots[slot] - UNSET
                        if is_matching := state not in visited_states:
                            visited_states.add(state)
                            alternatives.append((second, position, slots, has_consumed))
                            address = first
                    case ["jump", target]:
                        address = target
                    case ["save", slot]:
                        slots = (*slots[:slot], position, *slots[slot + 1 :])
                    case ["clear", start, stop]:
                        slots = slots[:start] + (UNSET,) * (stop - start) + slots[stop:]
                    case ["enter"]:
                        has_consumed = False
                    case ["leave"]:
                        is_matching = has_consumed
                    case ["assert", source]:
                        is_matching = self._test_assertion(source, position)
                    case ["lookaround", target, is_negative]:
                        found = self._run_instructions(address, position, slots)
                        is_matching = (found is None) == is_negative
                        address, slots = target, found or slots
                    case ["backreference", slot, direction, ignores_case]:
                        expected = get_group_text(self._text, slots, slot) or ""
                        start = position - len(expected) * (direction < 0)
                        actual = self._text[start : start + len(expected)]
                        is_matching = start >= 0 and (
                            actual.upper() == expected.upper()
                            if ignores_case
                            else actual == expected
                        )
                        position += direction * len(expected)
                        has_consumed = has_consumed or bool(expected)
                    case _:
                        return slots
        return None

    def _count_step(self) -> None:
        self._step_count += 1
        if self._step_count > self._step_limit:
            raise StepLimitError

    def _test_character(self, source: str, index: int) -> bool:
        return 0 <= index < len(self._text) and matches_character(source, self._text[index])

    def _test_assertion(self, source: str, position: int) -> bool:
        if source in "^$":
            return position == (0 if source == "^" else len(self._text))
        is_word_before = self._test_character(r"\w", position - 1)
        return (is_word_before != self._test_character(r"\w", position)) == (source == r"\b")


def get_group_text(text: str, slots: Slots, slot: int) -> str | None:
    """Return None if the group that starts at `slot` has not matched."""
    start, stop = slots[slot : slot + 2]
    return None if UNSET in (start, stop) else text[start:stop]
