"""Only GET and HEAD are resent when a reused connection yields no response."""

import asyncio
from contextlib import suppress

import h2.config
import h2.connection
import h2.events
import pytest
import trustme
from h2.errors import ErrorCodes

from legacy_crawler.model.load_errors import LoadError, LoadErrorCode
from legacy_crawler.net.messages import HttpRequest
from tests.unit.net import servers


class FailingServer:
    """Fails its second request, by resetting the stream with `reset_code` or by closing."""

    def __init__(self, reset_code):
        self.methods = []
        self._reset_code = reset_code

    async def serve_http1(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, OSError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                self.methods.append(head.split()[0].decode())
                if len(self.methods) == 2:
                    break
                writer.write(servers.build_response(body=b""))
        writer.close()

    async def serve_http2(self, reader, writer):
        protocol = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        protocol.initiate_connection()
        with suppress(OSError):
            while data := await reader.read(65536):
                for event in protocol.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        self._handle_stream(protocol, event, writer)
                writer.write(protocol.data_to_send())
        writer.close()

    def _handle_stream(self, protocol, event, writer):
        self.methods.append(dict(event.headers)[b":method"].decode())
        if len(self.methods) != 2:
            protocol.send_headers(event.stream_id, [(":status", "200")], end_stream=True)
        elif self._reset_code:
            protocol.reset_stream(event.stream_id, self._reset_code)
        else:
            writer.close()


async def send_on_reused_connection(method, is_http2, reset_code):
    """Return the methods that the server has received, and the client's status or error."""
    handler, authority = FailingServer(reset_code), trustme.CA()
    context = servers.create_server_context(authority)
    context.set_alpn_protocols(["h2"])
    serve = handler.serve_http2 if is_http2 else handler.serve_http1
    server = await asyncio.start_server(serve, "127.0.0.1", ssl=context if is_http2 else None)
    url = f"{'https' if is_http2 else 'http'}://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    route = servers.build_route(trust_store=servers.build_trust_store(authority))
    async with server, servers.open_client(route) as (client, relay):
        await client.send(HttpRequest(url, {}), relay, servers.TIMEOUT_SECONDS)
        try:
            request = HttpRequest(url, {}, method)
            result = (await client.send(request, relay, servers.TIMEOUT_SECONDS)).status
        except LoadError as error:
            result = error
        server.abort_clients()
    return handler.methods[1:], result


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
@pytest.mark.parametrize(
    ("is_http2", "reset_code"), [(False, None), (True, None), (True, ErrorCodes.REFUSED_STREAM)]
)
def test_unanswered_request_with_side_effects_is_sent_once(method, is_http2, reset_code):
    methods, result = asyncio.run(send_on_reused_connection(method, is_http2, reset_code))

    assert methods == [method]
    assert result.code == LoadErrorCode.CLOSED
    assert not str(result).endswith(": ")


@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_unanswered_get_or_head_is_resent(method):
    result = asyncio.run(send_on_reused_connection(method, is_http2=False, reset_code=None))

    assert result == ([method, method], 200)
