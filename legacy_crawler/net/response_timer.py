"""Measures a site's response time in the relay, where the browser's CPU load has no effect."""

import time


class ResponseTimer:
    """TLS hides where a response begins, so this takes the longest wait for the site's data."""

    def __init__(self, endpoint: tuple[str, int] | None = None) -> None:
        self.response_seconds: float | None = None
        self._endpoint = endpoint
        self._last_transfer_time: float | None = None

    def record_send(self, endpoint: tuple[str, int]) -> None:
        if endpoint == self._endpoint:
            self._last_transfer_time = time.monotonic()

    def record_receive(self, endpoint: tuple[str, int]) -> None:
        if endpoint == self._endpoint and self._last_transfer_time is not None:
            now = time.monotonic()
            self.response_seconds = max(self.response_seconds or 0, now - self._last_transfer_time)
            self._last_transfer_time = now
