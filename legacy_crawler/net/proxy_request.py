"""The head of a request that a client sends to the relay."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import h11

from legacy_crawler.net.proxies import Proxy


@dataclass(frozen=True, slots=True)
class ProxyRequest:
    message: h11.Request
    endpoint: tuple[str, int]
    path: bytes

    @property
    def is_tunnel(self) -> bool:
        return self.message.method == b"CONNECT"

    @property
    def body_length(self) -> int:
        return int(dict(self.message.headers).get(b"content-length", 0))

    @property
    def proxy_authorization(self) -> bytes:
        return dict(self.message.headers).get(b"proxy-authorization", b"")

    def serialize_head(self, proxy: Proxy | None) -> bytes:
        """Return the head for the upstream connection: to an HTTP proxy, or else to the site."""
        message = self.message
        headers = [
            header
            for header in message.headers.raw_items()
            if header[0].lower() != b"proxy-authorization"
        ]
        if proxy and not proxy.is_socks:
            target, credentials = message.target, proxy.authorization_header
        else:
            target, credentials = self.path, b""
            headers = [
                (b"Connection" if name.lower() == b"proxy-connection" else name, value)
                for name, value in headers
            ]
        lines = b"".join(b"%s: %s\r\n" % header for header in headers)
        return b"%s %s HTTP/1.1\r\n%s%s\r\n" % (message.method, target, lines, credentials)


def parse_proxy_request(head: bytes) -> ProxyRequest | None:
    """Return None unless it is a proxy request. A page can only send a path to the relay."""
    parser = h11.Connection(h11.SERVER)
    parser.receive_data(head)
    try:
        message = parser.next_event()
        if not isinstance(message, h11.Request):
            return None
        url = b"http://" + message.target if message.method == b"CONNECT" else message.target
        parts = urlsplit(url.decode())
        port = 80 if parts.port is None else parts.port
    except h11.RemoteProtocolError, ValueError:
        return None
    if not (parts.hostname and url.startswith(b"http://")):
        return None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return ProxyRequest(message, (host, port), url[len(f"http://{parts.netloc}") :] or b"/")
