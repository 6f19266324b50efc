"""Errors that the user can correct. They are shown as a message, never as a traceback."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class UserError(Exception):
    """Its message names the cause and, if there is one, the remedy."""


class FieldError(NamedTuple):
    """One validation error. `field` is a path such as `crawlPurls[2].value`."""

    field: str
    message: str

    def __str__(self) -> str:
        # Indexes in paths start at 0, and level numbers of crawling rules at 1.
        level = re.match(r"crawlingRules\.levels\[(\d+)\]", self.field)
        location = f"{self.field} (level {int(level[1]) + 1})" if level else self.field
        return f"{location}: {self.message}" if location else self.message


class InvalidTaskError(UserError):
    def __init__(self, field_errors: Iterable[FieldError]) -> None:
        self.field_errors = list(field_errors)
        listed_errors = self.field_errors[:200]
        lines = [f"  - {error}" for error in listed_errors]
        if omitted_count := len(self.field_errors) - len(listed_errors):
            lines.append(f"  ... and {omitted_count} more")
        super().__init__("\n".join(["The task was refused:", *lines]))

    def __reduce__(self) -> tuple[type, tuple[list[FieldError]]]:
        """For `crawl()` in a process pool."""
        return type(self), (self.field_errors,)
