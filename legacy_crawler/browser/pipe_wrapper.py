"""Playwright runs this in place of Chromium: `pipe_wrapper.py SOCKET CHROMIUM FLAGS...`.

It sends Playwright's DevTools pipe to the crawler, and executes Chromium with SOCKET as its pipe.
"""

import ctypes
import os
import socket
import sys

PIPE_DESCRIPTORS = (3, 4)
PR_CAPBSET_DROP, CAP_SYS_NICE = 24, 23

if __name__ == "__main__":
    crawler = socket.socket(socket.AF_UNIX)
    crawler.connect(sys.argv[1])
    socket.send_fds(crawler, [b"."], PIPE_DESCRIPTORS)
    for descriptor in PIPE_DESCRIPTORS:
        os.dup2(crawler.fileno(), descriptor)
    if sys.platform == "linux":
        # Under root, renderer threads would otherwise raise their priority above the network's.
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, ctypes.c_ulong(CAP_SYS_NICE))
    # Through a shell, which also runs a script that has no shebang.
    os.execv("/bin/sh", ["sh", "-c", 'exec "$0" "$@"', *sys.argv[2:]])
