"""The CDP transport to a local browser: its DevTools pipe, taken over after Playwright's launch.

Passing each message through Playwright's driver and client would cost a fifth of a page's CPU.
A debugging port would be accessible to every user of the machine.
"""

import asyncio
import os
import shlex
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import resources
from pathlib import Path
from typing import cast

import orjson

from legacy_crawler.browser.transport import Json, parse_message

MESSAGE_TERMINATOR = b"\0"
CHUNK_BYTES = 65536


class PipeTransport(asyncio.Protocol):
    has_flat_sessions = True

    def __init__(self, directory: str, chromium: str) -> None:
        """Raises `OSError` if `directory` cannot hold an executable and a Unix socket."""
        pipe_directory = Path(tempfile.mkdtemp(dir=directory, prefix=""))
        address = str(pipe_directory / "pipe")
        self.wrapper_path = _write_wrapper(pipe_directory, address, chromium)
        """Playwright launches this. Its messages are forwarded until `set_listeners`."""
        self._loop = asyncio.get_running_loop()
        self._buffer = bytearray()
        self._deliver_message: Callable[[bytearray], object]
        self._transport: asyncio.Transport
        self._from_playwright: int
        self._cleanup = ExitStack()
        listener = self._cleanup.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        listener.setblocking(False)
        self._cleanup.callback(asyncio.create_task(self._accept_wrapper(listener)).cancel)

    def set_listeners(self, on_message: Callable[[Json], None], on_end: Callable[[], None]) -> None:
        if self._transport.is_closing():
            on_end()
            return
        self._loop.remove_reader(self._from_playwright)
        self._deliver_message = lambda text: on_message(parse_message(text))
        self._cleanup.callback(on_end)
        # Playwright has enabled auto-attach, which pauses each new tab.
        params = {"autoAttach": False, "waitForDebuggerOnStart": False, "flatten": True}
        self.send_message({"id": 0, "method": "Target.setAutoAttach", "params": params})

    def send_message(self, message: Json) -> None:
        self._write_bytes(orjson.dumps(message) + MESSAGE_TERMINATOR)

    def close(self) -> None:
        self._cleanup.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._cleanup.callback(self._transport.abort)
        self._loop.add_reader(self._from_playwright, self._forward_to_chromium)
        self._cleanup.callback(self._loop.remove_reader, self._from_playwright)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if MESSAGE_TERMINATOR in data:
            *messages, self._buffer = self._buffer.split(MESSAGE_TERMINATOR)
            for message in messages:
                self._deliver_message(message)

    def connection_lost(self, exc: Exception | None) -> None:
        self.close()

    async def _accept_wrapper(self, listener: socket.socket) -> None:
        chromium, _ = await self._loop.sock_accept(listener)
        chromium.setblocking(True)  # The wrapper sends as soon as it has connected.
        self._from_playwright, to_playwright = socket.recv_fds(chromium, 1, 2)[1]
        for descriptor in (self._from_playwright, to_playwright):
            os.set_inheritable(descriptor, False)
            self._cleanup.callback(os.close, descriptor)
        self._deliver_message = lambda text: os.write(to_playwright, text + MESSAGE_TERMINATOR)
        await self._loop.create_unix_connection(lambda: self, sock=chromium)

    def _forward_to_chromium(self) -> None:
        with suppress(OSError):
            if data := os.read(self._from_playwright, CHUNK_BYTES):
                return self._write_bytes(data)
        self.close()

    def _write_bytes(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)


def _write_wrapper(pipe_directory: Path, address: str, chromium: str) -> Path:
    source = resources.files(__package__).joinpath("pipe_wrapper.py").read_text()
    command = shlex.join([sys.executable, "-ISc", source, address, chromium])
    wrapper_path = pipe_directory / "chromium"
    wrapper_path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    wrapper_path.chmod(0o700)
    if not os.access(wrapper_path, os.X_OK):
        raise PermissionError(f"{wrapper_path} is not executable")
    return wrapper_path
