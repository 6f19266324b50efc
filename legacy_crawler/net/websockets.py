"""The relay's WebSocket tunnels. The browser cannot intercept their messages, so the relay does."""

import asyncio
import time
from collections.abc import Callable

from legacy_crawler.net.route import CHUNK_BYTES, Streams

TLS_HANDSHAKE = b"\x16"
MIN_IDLE_SECONDS = 0.05
IDLE_TIMEOUT_SECONDS = 1


class WebSocketTunnels:
    def __init__(self) -> None:
        self.allow_send: Callable[[str], bool] | None = None
        """If set, decides about outgoing data by the socket's origin. TLS hides the path."""
        self._clients: set[Streams] = set()
        self._last_send_time = 0.0

    async def forward_tunnel(
        self, client: Streams, upstream: Streams, host: str, port: int
    ) -> None:
        """Copy the browser's side of one tunnel."""
        self._clients.add(client)
        try:
            chunk = await client.reader.read(CHUNK_BYTES)
            scheme, default_port = ("wss", 443) if chunk[:1] == TLS_HANDSHAKE else ("ws", 80)
            origin = f"{scheme}://{host}/" if port == default_port else f"{scheme}://{host}:{port}/"
            while chunk and client in self._clients:
                self._last_send_time = time.monotonic()
                if self.allow_send is None or self.allow_send(origin):
                    upstream.writer.write(chunk)
                    await upstream.writer.drain()
                chunk = await client.reader.read(CHUNK_BYTES)
        finally:
            self._clients.discard(client)

    async def wait_until_idle(self) -> None:
        """Wait for data that is still on its way from the page, if the page has a socket."""
        start_time = time.monotonic()
        while self._clients and (now := time.monotonic()) < start_time + IDLE_TIMEOUT_SECONDS:
            remaining_seconds = max(start_time, self._last_send_time) + MIN_IDLE_SECONDS - now
            if remaining_seconds <= 0:
                return
            await asyncio.sleep(remaining_seconds)

    def close(self) -> None:
        """Close the open tunnels, and discard their buffered data."""
        while self._clients:
            self._clients.pop().writer.close()
