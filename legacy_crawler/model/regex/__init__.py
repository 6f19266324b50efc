"""The task's JavaScript regular expressions, matched in bounded time.

The native engines, V8 and regress, backtrack and cannot be interrupted. They get only the texts
that are too short to take long. Longer ones go to a matcher that never repeats a state.
"""

from legacy_crawler.model.regex.pattern import Match, Pattern, compile_pattern

__all__ = ["Match", "Pattern", "compile_pattern"]
