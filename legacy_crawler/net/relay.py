"""The local forward proxy that all of an identity's traffic passes through.

It enforces the address rules and adds the upstream proxy's credentials, which the browser never
learns. It serves only clients that have its own credentials, or that run as the crawler's user.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import ada_url

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import LoadError, build_size_error, build_status_error
from legacy_crawler.net import descriptors
from legacy_crawler.net.proxies import Proxy
from legacy_crawler.net.proxy_request import ProxyRequest, parse_proxy_request
from legacy_crawler.net.relay_credentials import (
    AUTHENTICATION_HOST,
    CHALLENGE_RESPONSE,
    USER_NAME,
    RelayCredentials,
)
from legacy_crawler.net.response_timer import ResponseTimer
from legacy_crawler.net.route import CHUNK_BYTES, Route, Streams, build_proxy_auth_error
from legacy_crawler.net.socket_owner import is_peer_own_user
from legacy_crawler.net.websockets import WebSocketTunnels

MAX_RECORDED_ERRORS = 1000

type Endpoint = tuple[str, int]


@dataclass(frozen=True)
class RelayListener:
    """Where relays listen, and who may connect."""

    host: str = "127.0.0.1"
    clients: frozenset[str] = frozenset({"127.0.0.1"})
    trusts_own_user: bool = False
    """Whether a client that runs as the crawler's user needs no credentials."""


@dataclass
class _Connection:
    """A client's connection, while it is forwarded to one endpoint."""

    client: Streams
    upstream: Streams
    endpoint: Endpoint
    proxy: Proxy | None
    awaits_status_line: bool = False


class Relay:
    def __init__(self, route: Route, listener: RelayListener | None = None) -> None:
        self.route = route
        self._listener = listener or RelayListener()
        self.credentials = RelayCredentials(is_needed_by_browser=not self._listener.trusts_own_user)
        self.url = ""
        """For the HTTP client. It includes the credentials."""
        self.received_bytes = 0
        """From upstream, since `reset_page_counters`."""
        self.allow_connection: Callable[[str, int], Awaitable[bool]] | None = None
        """If set, decides about each upstream connection by its host and port."""
        self.websockets = WebSocketTunnels()
        self._timer = ResponseTimer()
        self._errors: dict[Endpoint, LoadError] = {}
        self._clients: dict[asyncio.Task[Any], Endpoint | None] = {}
        """With the endpoint that each is forwarded to."""
        self._servers: list[asyncio.Server] = []

    async def start(self) -> None:
        if not self.url:
            address, server_socket = self._open_port()
            self.url = f"http://{USER_NAME}:{self.credentials.password}@{address}"
            await self._serve_port(server_socket, tunnel_scheme="https")

    async def start_for_browser(self) -> str:
        """Listen on new ports, and return Chromium's proxy rules for them."""
        self.close()
        https_address, server_socket = self._open_port()
        await self._serve_port(server_socket, tunnel_scheme="https")
        address, server_socket = self._open_port()
        await self._serve_port(server_socket, tunnel_scheme="ws")
        # Chromium sends WebSockets to the `socks` entry, which may name any kind of proxy. They
        # cannot respond to a challenge, so they share the port, and its credentials, with `http`.
        return f"http=http://{address};https=http://{https_address};socks=http://{address}"

    async def change_route(self, route: Route) -> None:
        """Close the open connections too, which clients would otherwise reuse."""
        self.route = route
        await self.close_all_connections()

    async def close_all_connections(self) -> None:
        await _cancel_and_wait([*self._clients])

    async def close_connections(self, url: str) -> None:
        """Make the client open a new connection for `url`."""
        endpoint = get_endpoint(url)
        await _cancel_and_wait([task for task, used in self._clients.items() if used == endpoint])

    def start_response_timer(self, url: str) -> ResponseTimer:
        """Call just before the client requests `url`. The previous timer stops."""
        self._timer = ResponseTimer(get_endpoint(url))
        return self._timer

    def close(self) -> None:
        while self._servers:
            self._servers.pop().close()
        self._cancel_clients()

    def reset_page_counters(self) -> None:
        self.received_bytes = 0
        self._errors.clear()

    def get_error(self, url: str) -> LoadError | None:
        """Return why the last connection for `url` failed. Clients only see it closed."""
        return self._errors.get(get_endpoint(url))

    def _cancel_clients(self) -> None:
        for client in self._clients:
            client.cancel()

    def _probe_descriptors(self) -> bool:
        """If they have run out, the page has failed, and its connections are closed."""
        if not (is_available := descriptors.probe_availability()):
            self._cancel_clients()
        return is_available

    def _open_port(self) -> tuple[str, socket.socket]:
        server_socket = socket.create_server((self._listener.host, 0), backlog=1024)
        return "{}:{}".format(*server_socket.getsockname()), server_socket

    async def _serve_port(self, server_socket: socket.socket, tunnel_scheme: str) -> None:
        accept = partial(self._accept_client, tunnel_scheme)
        server = await asyncio.start_server(
            accept, sock=server_socket, backlog=1024, limit=2 * limits.MAX_URL_LENGTH
        )
        self._servers.append(server)

    def _accept_client(
        self, tunnel_scheme: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        peer = writer.get_extra_info("peername")
        if not peer or peer[0] not in self._listener.clients or not self._probe_descriptors():
            writer.close()
            return
        client = asyncio.create_task(self._serve_client(Streams(reader, writer), tunnel_scheme))
        self._clients[client] = None
        client.add_done_callback(self._clients.pop)
        client.add_done_callback(lambda _: writer.close())

    async def _serve_client(self, client: Streams, tunnel_scheme: str) -> None:
        with suppress(OSError, EOFError, UnicodeError, OverflowError, asyncio.LimitOverrunError):
            request = await _read_request(client)
            if request and not self._is_authorized(client, request):
                self.credentials.open_challenge_count += 1
                client.writer.write(CHALLENGE_RESPONSE)
                return
            task = asyncio.current_task()
            while task and request and request.endpoint[0] != AUTHENTICATION_HOST:
                self._clients[task] = request.endpoint
                scheme = tunnel_scheme if request.is_tunnel else "http"
                request = await self._serve_endpoint(client, request, scheme)

    def _is_authorized(self, client: Streams, request: ProxyRequest) -> bool:
        get_info = client.writer.get_extra_info
        return self.credentials.accepts_header(request.proxy_authorization) or (
            self._listener.trusts_own_user
            and is_peer_own_user(get_info("sockname"), get_info("peername"))
        )

    async def _serve_endpoint(
        self, client: Streams, first: ProxyRequest, scheme: str
    ) -> ProxyRequest | None:
        """Forward requests over one upstream connection. Return the first for another endpoint."""
        endpoint = first.endpoint
        proxy = self.route.get_proxy(scheme, *endpoint)
        if not (upstream := await self._connect_upstream(scheme, endpoint)):
            return None
        connection = _Connection(client, upstream, endpoint, proxy)
        responses = asyncio.create_task(self._forward_responses(connection))
        try:
            if first.is_tunnel:
                await self._forward_tunnel(connection, scheme)
                return None
            request: ProxyRequest | None = first
            while request and request.endpoint == endpoint and not request.is_tunnel:
                upstream.writer.write(request.serialize_head(proxy))
                connection.awaits_status_line = True
                self._timer.record_send(endpoint)
                await self._forward_client_bytes(connection, request.body_length)
                request = await _read_request(client)
            return request
        finally:
            responses.cancel()
            upstream.writer.close()

    async def _connect_upstream(self, scheme: str, endpoint: Endpoint) -> Streams | None:
        if self.allow_connection and not await self.allow_connection(*endpoint):
            return None
        if not self._probe_descriptors():
            return None
        try:
            upstream = await self.route.connect(scheme, *endpoint)
        except LoadError as error:
            self._probe_descriptors()
            self._record_error(endpoint, error)
            return None
        self._errors.pop(endpoint, None)
        return upstream

    async def _forward_tunnel(self, connection: _Connection, scheme: str) -> None:
        client = connection.client
        client.writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        if scheme == "ws":
            await self.websockets.forward_tunnel(client, connection.upstream, *connection.endpoint)
        else:
            await self._forward_client_bytes(connection, None)

    async def _forward_client_bytes(self, connection: _Connection, byte_count: int | None) -> None:
        """With a `byte_count` of None, copy until the end of the stream."""
        reader, writer = connection.client.reader, connection.upstream.writer
        while byte_count != 0 and (
            chunk := await reader.read(min(byte_count or CHUNK_BYTES, CHUNK_BYTES))
        ):
            writer.write(chunk)
            self._timer.record_send(connection.endpoint)
            await writer.drain()
            byte_count = byte_count and byte_count - len(chunk)

    async def _forward_responses(self, connection: _Connection) -> None:
        """The bytes are not parsed: the browser accepts responses that a parser would reject."""
        reader, writer = connection.upstream.reader, connection.client.writer
        with suppress(OSError):
            while chunk := await reader.read(CHUNK_BYTES):
                self._timer.record_receive(connection.endpoint)
                self.received_bytes += len(chunk)
                if error := self._find_response_error(connection, chunk):
                    self._record_error(connection.endpoint, error)
                    break
                connection.awaits_status_line = False
                writer.write(chunk)
                await writer.drain()
        writer.close()

    def _find_response_error(self, connection: _Connection, chunk: bytes) -> LoadError | None:
        # A 407 would make the browser discard the relay's credentials.
        if connection.awaits_status_line and chunk[:7] == b"HTTP/1." and chunk[9:12] == b"407":
            proxy = connection.proxy
            return build_proxy_auth_error(proxy) if proxy else build_status_error(407)
        if self.received_bytes > limits.MAX_PAGE_BYTES:
            return build_size_error(limits.MAX_PAGE_BYTES)
        return None

    def _record_error(self, endpoint: Endpoint, error: LoadError) -> None:
        if len(self._errors) < MAX_RECORDED_ERRORS:
            self._errors[endpoint] = error


def get_endpoint(url: str) -> Endpoint:
    parsed = ada_url.URL(url)
    default_port = 443 if parsed.protocol in ("https:", "wss:") else 80
    return parsed.hostname, int(parsed.port or default_port)


async def _read_request(client: Streams) -> ProxyRequest | None:
    return parse_proxy_request(await client.reader.readuntil(b"\r\n\r\n"))


async def _cancel_and_wait(tasks: list[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
