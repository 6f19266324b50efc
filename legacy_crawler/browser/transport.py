"""The interface of the transports that carry CDP messages between the crawler and a browser."""

import json
from collections.abc import Callable
from typing import Any, Protocol

import orjson

type Json = dict[str, Any]


class CdpTransport(Protocol):
    """A message with a `sessionId` is for a tab, and any other for the browser itself."""

    has_flat_sessions: bool
    """The protocol's `flatten`, for attaching to a tab."""

    def set_listeners(
        self, on_message: Callable[[Json], None], on_end: Callable[[], None]
    ) -> None: ...

    def send_message(self, message: Json) -> None: ...

    def close(self) -> None: ...


def parse_message(text: str | bytearray) -> Json:
    try:
        message: Json = orjson.loads(text)
    except orjson.JSONDecodeError:
        # A lone surrogate, which a page's title or a dialog's text may contain.
        message = orjson.loads(
            json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
        )
    return message
