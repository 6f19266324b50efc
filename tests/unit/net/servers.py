"""Servers on loopback that send exact bytes, and a client for them."""

import asyncio
import socketserver
import ssl
from contextlib import asynccontextmanager, closing, suppress

import h2.config
import h2.connection
import h2.events

from legacy_crawler.net.addresses import AddressRules
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.http_client import HttpClient
from legacy_crawler.net.messages import HttpRequest
from legacy_crawler.net.relay import Relay
from legacy_crawler.net.route import Route
from tests.support.loopback import LoopbackServer

TIMEOUT_SECONDS = 30


def build_response(*header_lines, body=b"page", status=200):
    head = [b"HTTP/1.1 %d Status" % status, b"Content-Length: %d" % len(body), *header_lines]
    return b"\r\n".join(head) + b"\r\n\r\n" + body


class RawServer(LoopbackServer):
    """Answers one request on each connection with `response`, and closes it by default."""

    def __init__(self, response, tls_context=None, *, keeps_open=False):
        super().__init__(RawHandler)
        self.response = response
        self.tls_context = tls_context
        self.keeps_open = keeps_open
        self.requests = []
        self.url = f"{'https' if tls_context else 'http'}://{self.host}:{self.port}/"

    def serve_forever(self, poll_interval):
        super().serve_forever(0.002)


class RawHandler(socketserver.BaseRequestHandler):
    def handle(self):
        connection, context = self.request, self.server.tls_context
        with suppress(OSError):
            if context:
                connection = context.wrap_socket(connection, server_side=True)
            with connection:
                if context and connection.selected_alpn_protocol() == "h2":
                    self._serve_http2(connection)
                else:
                    self._serve_http1(connection)

    def _serve_http1(self, connection):
        with connection.makefile("rb") as stream:
            head, body_length = b"", 0
            while (line := stream.readline()).strip():
                head += line
                if line.startswith(b"Content-Length:"):
                    body_length = int(line.partition(b":")[2])
            if head:
                self.server.requests.append(head + b"\r\n" + stream.read(body_length))
                connection.sendall(self.server.response)
            if self.server.keeps_open:
                stream.read()

    def _serve_http2(self, connection):
        protocol = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        protocol.initiate_connection()
        while data := connection.recv(65536):
            for event in protocol.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    self.server.requests.append(self.client_address)
                    protocol.send_headers(event.stream_id, [(":status", "200")])
                    protocol.send_data(event.stream_id, b"HTTP/2", end_stream=True)
            connection.sendall(protocol.data_to_send())


def create_server_context(authority, host="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    return context


def build_trust_store(authority):
    return TrustStore((authority.cert_pem.bytes().decode().strip(),))


def build_route(proxy=None, trust_store=None):
    return Route(AddressRules(allow_private=True), proxy, None, trust_store or TrustStore())


@asynccontextmanager
async def open_client(route=None, *, verify_certificates=True):
    """Yield a client and its relay, which share the route's trust store."""
    route = route or build_route()
    client = HttpClient(route.trust_store, verify_certificates=verify_certificates)
    with closing(Relay(route)) as relay:
        try:
            yield client, relay
        finally:
            await client.close()


def send_request(request, route=None, **options):
    """`request` is an `HttpRequest`, or the URL of a GET."""

    async def send():
        async with open_client(route, **options) as (client, relay):
            message = HttpRequest(request, {}) if isinstance(request, str) else request
            return await client.send(message, relay, TIMEOUT_SECONDS)

    return asyncio.run(send())
