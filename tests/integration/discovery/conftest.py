import ssl
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve


@dataclass
class SocketServer:
    origin: str
    messages: list[str]


@pytest.fixture
def socket_server(certificate_authority):
    """`socket_server(tls=False)` starts a WebSocket server that records and echoes messages."""
    with ExitStack() as servers:

        def start_server(*, tls: bool = False) -> SocketServer:
            messages = []

            def echo_messages(socket):
                with suppress(ConnectionClosed):
                    for message in socket:
                        messages.append(message)
                        socket.send(message)

            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) if tls else None
            if context:
                certificate_authority.issue_cert("127.0.0.1").configure_cert(context)
            server = servers.enter_context(serve(echo_messages, "127.0.0.1", 0, ssl=context))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            port = server.socket.getsockname()[1]
            return SocketServer(f"{'wss' if tls else 'ws'}://127.0.0.1:{port}", messages)

        yield start_server
