"""Base classes of the test servers, which listen on a free loopback port in a thread."""

import socket
import socketserver
import threading
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any, Self


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Serves in the background for the duration of a `with` block."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, handler: type[socketserver.BaseRequestHandler], host="127.0.0.1") -> None:
        super().__init__((host, 0), handler)
        self.host, self.port = self.server_address
        self.stopping = threading.Event()
        self._connections: weakref.WeakSet[socket.socket] = weakref.WeakSet()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def refuse_connections(self, duration_seconds: float) -> None:
        """Close every connection, and refuse new ones for that long. Blocks until then."""
        self.shutdown()
        self.socket.close()
        self.socket = socket.socket()
        self.server_bind()  # A port that is bound but not listening stays reserved.
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        time.sleep(duration_seconds)
        self.server_activate()
        self.__enter__()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.shutdown()
        self.server_close()


class QuietHandler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # Browsers disconnect mid-response and reject certificates.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: each site records its own requests."""

    def read_body(self) -> str:
        return self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")

    def send_complete_response(
        self, status: int, headers: Mapping[str, str | list[str]], body: bytes
    ) -> None:
        """Send a complete response. A header with a list of values is sent once for each."""
        defaults = {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
        }
        self.send_response(status)
        for name, values in {**defaults, **headers}.items():
            for value in [values] if isinstance(values, str) else values:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
