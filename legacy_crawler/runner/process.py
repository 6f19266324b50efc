"""Starts the child process. `child.py` is its entry point."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from legacy_crawler.runner.protocol import CrawlSpec

CHILD_MODULE = "legacy_crawler.runner.child"


def start_child_process(
    spec: CrawlSpec,
    environment: Mapping[str, str],
    *,
    stdout: IO[bytes] | None = None,
    stderr: IO[bytes] | int | None = None,
) -> subprocess.Popen[bytes]:
    """Start a child that imports from this process's `sys.path`.

    The child leads a new session, so a terminal's Ctrl-C reaches only the parent.
    """
    import_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    # Unlike a pipe, a file takes a spec of any size without blocking.
    with TemporaryFile() as spec_file:
        spec_file.write(spec.serialize())
        spec_file.seek(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", CHILD_MODULE],
            env={**environment, "PYTHONPATH": import_path},
            stdin=spec_file,
            stdout=stdout,
            stderr=stderr,
            pass_fds=() if spec.report_descriptor is None else (spec.report_descriptor,),
            start_new_session=True,
        )
