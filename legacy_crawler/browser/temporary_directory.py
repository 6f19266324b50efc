"""A private temporary directory that is removed even if the crawler is killed."""

import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# `read` returns at the latest when the crawler has exited. Chromium may be adding files.
REMOVAL_SCRIPT = 'read _; until rm -rf -- "$1" || [ $((attempt += 1)) -ge 20 ]; do :; done'


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """The process that removes the directory is started before the directory exists."""
    directory = Path(tempfile.gettempdir(), f"legacy-crawler-{secrets.token_hex(6)}")
    with subprocess.Popen(
        ["/bin/sh", "-c", REMOVAL_SCRIPT, "sh", directory],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": "/usr/bin:/bin"},
        start_new_session=True,
    ) as remover:
        try:
            directory.mkdir(mode=0o700)
            yield directory
        finally:
            # A forked child may hold the pipe open.
            remover.communicate(b"\n")
