"""A Playwright server, whose browser has none of the crawler's launch flags."""

import json
import os
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from tests.support.browser import find_browser_path
from tests.support.loopback import find_free_port


@contextmanager
def run_remote_browser() -> Iterator[str]:
    """Yields the setting that makes a crawl connect to it."""
    port = find_free_port()
    playwright = shutil.which("playwright", path=sysconfig.get_path("scripts"))
    command = [playwright, "run-server", "--host", "127.0.0.1", "--port", str(port), "--unsafe"]
    options = quote(json.dumps({"executablePath": find_browser_path()}))
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as server:
        try:
            assert b"Listening" in server.stdout.readline()
            yield f"PLAYWRIGHT_CONNECT_URL=ws://127.0.0.1:{port}/?launch-options={options}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)
