"""A status line at the bottom of a terminal, redrawn below the scrolling log."""

import os
import threading
from typing import TextIO

ERASE_LINE = "\r\x1b[K"
DEFAULT_WIDTH = 80


class StatusLine:
    """Replaces a log handler's stream, and redraws the line after each write."""

    def __init__(self, terminal: TextIO) -> None:
        self.terminal = terminal
        self._line = ""
        self._lock = threading.RLock()

    def show_line(self, line: str) -> None:
        # ERASE_LINE clears one terminal row, so the line must not wrap.
        width = os.get_terminal_size(self.terminal.fileno()).columns or DEFAULT_WIDTH
        self._line = line[: width - 1]
        self.write("")

    def write(self, text: str) -> None:
        with self._lock:
            self.terminal.write(f"{ERASE_LINE}{text}{self._line}")
            self.terminal.flush()
