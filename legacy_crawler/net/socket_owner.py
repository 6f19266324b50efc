"""Finds the user that owns the other end of a local TCP connection, with Linux's sock_diag(7)."""

import os
import socket
import struct
import sys
from contextlib import suppress
from functools import cache

AF_NETLINK = 16
NETLINK_SOCK_DIAG = 4
SOCK_DIAG_BY_FAMILY = 20
NLM_F_REQUEST = 1
TCP_ESTABLISHED = 1
NO_COOKIE = b"\xff" * 8
# struct nlmsghdr, followed by struct inet_diag_req_v2.
REQUEST = struct.Struct("=IHH8x BB2xI 4s16s16s4x8s")
# The type from struct nlmsghdr, and the state and uid from struct inet_diag_msg.
RESPONSE = struct.Struct("=4xH10x xB2x48x12xI")

type Address = tuple[str, int]


def is_peer_own_user(local_address: Address, peer_address: Address) -> bool:
    """Return whether the peer of an IPv4 connection is an open socket of this process's user."""
    request = REQUEST.pack(
        *(REQUEST.size, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST),
        *(socket.AF_INET, socket.IPPROTO_TCP, 1 << TCP_ESTABLISHED),
        struct.pack("!HH", peer_address[1], local_address[1]),
        socket.inet_aton(peer_address[0]),
        socket.inet_aton(local_address[0]),
        NO_COOKIE,
    )
    with socket.socket(AF_NETLINK, socket.SOCK_DGRAM, NETLINK_SOCK_DIAG) as netlink:
        netlink.send(request)
        response = netlink.recv(1024, socket.MSG_DONTWAIT)
    # The state matters: a socket that its owner has closed is reported with uid 0.
    expected = (SOCK_DIAG_BY_FAMILY, TCP_ESTABLISHED, os.geteuid())
    return len(response) >= RESPONSE.size and RESPONSE.unpack_from(response) == expected


@cache
def is_lookup_supported() -> bool:
    """Some Linux kernels and container sandboxes lack sock_diag."""
    if sys.platform == "linux":
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", 0)) as server,
            socket.create_connection(server.getsockname()) as client,
        ):
            return is_peer_own_user(server.getsockname(), client.getsockname())
    return False
