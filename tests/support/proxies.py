"""Forwarding proxies on loopback, which reach only the hosts that a test names."""

import base64
import select
import socket
import socketserver
import struct
from contextlib import suppress
from urllib.parse import urlsplit

from tests.support.loopback import LoopbackServer, QuietHandler


class ForwardingProxy(LoopbackServer):
    """`hosts` maps the host names that it resolves to loopback addresses."""

    scheme = ""

    def __init__(self, handler, password=None, hosts=None):
        super().__init__(handler, "127.0.0.3")
        self.password = password
        self.hosts = {"127.0.0.1": "127.0.0.1"} | (hosts or {})
        self.users: list[str] = []
        self.targets: list[str] = []

    def build_url(self, credentials=""):
        return f"{self.scheme}://{credentials}{'@' if credentials else ''}{self.host}:{self.port}"

    def connect(self, host, port, user):
        self.users.append(user)
        self.targets.append(f"{host}:{port}")
        return socket.create_connection((self.hosts[host], port))


def relay_bytes(client, upstream):
    with upstream, suppress(OSError):
        while ready := select.select([client, upstream], [], [], 30)[0]:
            if not (data := ready[0].recv(65536)):
                return
            (upstream if ready[0] is client else client).sendall(data)


class HttpProxy(ForwardingProxy):
    scheme = "http"

    def __init__(self, **options):
        super().__init__(HttpProxyHandler, **options)


class HttpProxyHandler(QuietHandler):
    def do_GET(self):
        token = self.headers.get("Proxy-Authorization", "").removeprefix("Basic ")
        user, _, password = base64.b64decode(token).decode().partition(":")
        if self.server.password not in (None, password):
            return self.send_complete_response(
                407, {"Proxy-Authenticate": 'Basic realm="proxy"'}, b"Log in"
            )
        target = urlsplit(f"//{self.path}" if self.command == "CONNECT" else self.path)
        upstream = self.server.connect(target.hostname, target.port, user)
        if self.command == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            forwarded_headers = (
                item for item in self.headers.items() if "connection" not in item[0].lower()
            )
            headers = "".join(f"{name}: {value}\r\n" for name, value in forwarded_headers)
            path = target._replace(scheme="", netloc="").geturl()
            head = f"{self.command} {path} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n"
            upstream.sendall((head + self.read_body()).encode())
            with upstream:
                response = b"".join(iter(lambda: upstream.recv(65536), b""))
            return self.wfile.write(response.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        relay_bytes(self.connection, upstream)

    do_POST = do_CONNECT = do_GET


class SocksProxy(ForwardingProxy):
    scheme = "socks5"

    def __init__(self, **options):
        super().__init__(SocksHandler, **options)


class SocksHandler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def read_length_prefixed(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def handle(self):
        self.rfile.read(1)
        self.read_length_prefixed()
        user = ""
        self.wfile.write(b"\x05\x02" if self.server.password else b"\x05\x00")
        if self.server.password:
            self.rfile.read(1)
            user, is_authenticated = (
                self.read_length_prefixed().decode(),
                self.read_length_prefixed().decode() == self.server.password,
            )
            self.wfile.write(b"\x01\x00" if is_authenticated else b"\x01\x01")
            if not is_authenticated:
                return
        is_hostname = self.rfile.read(4)[3] == 3
        host = (
            self.read_length_prefixed().decode()
            if is_hostname
            else socket.inet_ntoa(self.rfile.read(4))
        )
        upstream = self.server.connect(host, *struct.unpack("!H", self.rfile.read(2)), user)
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        relay_bytes(self.connection, upstream)
