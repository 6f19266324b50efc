"""Collects one response from libcurl's header and write callbacks."""

from collections.abc import Callable

import h11

from legacy_crawler.model.load_errors import LoadError, LoadErrorCode
from legacy_crawler.net.body_buffer import BodyBuffer
from legacy_crawler.net.header_encoding import decode_header
from legacy_crawler.net.messages import REDIRECT_STATUSES

FRAMING_HEADERS = ("content-length", "transfer-encoding")


class ResponseReceiver:
    """`on_redirect` is called when the head of a redirect is complete."""

    def __init__(self, body: BodyBuffer, on_redirect: Callable[[], None]) -> None:
        self.status = 0
        self.headers: list[tuple[str, str]] = []
        self.error: LoadError | None = None
        self.is_complete = False
        """Whether the transfer was aborted because the response had ended."""
        self._is_in_head = False
        self._is_http1 = False
        self._body = body
        self._on_redirect = on_redirect
        self._parser: h11.Connection | None = None

    @property
    def is_delimited_by_close(self) -> bool:
        has_framing = any(name.lower() in FRAMING_HEADERS for name, _ in self.headers)
        return self._is_http1 and self._body.byte_count > 0 and not has_framing

    @property
    def is_redirect(self) -> bool:
        if self._is_in_head or self.status not in REDIRECT_STATUSES:
            return False
        return any(name.lower() == "location" for name, _ in self.headers)

    def discard_head(self) -> None:
        self.status, self.headers = 0, []

    def receive_header_line(self, line: bytes) -> None:
        """Keep the last head, without interim responses or trailers."""
        if not self._is_in_head and self.status < 200 and line[:5].upper() == b"HTTP/":
            self.headers, self._is_in_head = [], True
            self._is_http1 = line.startswith(b"HTTP/1")
            digits = b"".join(line.split()[1:2])[:3]
            self.status = int(digits) if digits.isdigit() else 200
        elif self._is_in_head and line.strip():
            name, _, value = line.partition(b":")
            self.headers.append(decode_header(name.strip(), value.strip()))
        elif self._is_in_head:
            self._end_head()

    def receive_chunk(self, chunk: bytes) -> int:
        """Any result other than the chunk's length aborts the transfer."""
        try:
            if self.status and not self._parser:
                self._body.append_chunk(chunk)
            elif data := chunk if self._parser else chunk.lstrip():
                self._parse_raw_data(data)
        except LoadError as error:
            self.error = error
        return 0 if self.error or self.is_complete else len(chunk)

    def finish_response(self) -> None:
        """Raises `LoadError` if the transfer has ended before the response."""
        if self._parser and not (self.is_complete or self.is_redirect):
            self._parse_raw_data(b"")
        if self._is_in_head or not self.status:
            raise LoadError("The response's headers are truncated", LoadErrorCode.CLOSED)

    def _end_head(self) -> None:
        self._is_in_head = False
        if self.is_redirect:
            self._on_redirect()

    def _parse_raw_data(self, data: bytes) -> None:
        """libcurl takes a response with a leading blank line for HTTP/0.9, and does not parse it.

        Empty `data` marks the end of the connection.
        """
        if not self._parser:
            self._parser = h11.Connection(h11.CLIENT)
            self._parser.send(h11.Request(method="GET", target="/", headers=[("Host", "")]))
        self._parser.receive_data(data)
        try:
            while not self.is_complete and (event := self._parser.next_event()) != h11.NEED_DATA:
                if isinstance(event, h11.Response):
                    self.status, self._is_http1 = event.status_code, True
                    self.headers = [decode_header(*pair) for pair in event.headers.raw_items()]
                    self._end_head()
                elif isinstance(event, h11.Data):
                    self._body.append_chunk(event.data)
                elif not isinstance(event, h11.InformationalResponse):
                    self.is_complete = True
        except h11.RemoteProtocolError:
            cause = "body is truncated or invalid" if self.status else "head is not valid HTTP"
            raise LoadError(f"The response's {cause}", LoadErrorCode.CLOSED) from None
