"""Runs `scrapy` as a user does: in a process of its own, from the checkout."""

import os
import signal
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tests.support.forks import FORK_SERVER, exec_scrapy, run_preloaded_scrapy

# Python and OpenSSL read these once, so a command that changes one needs a cold start.
STARTUP_VARIABLES = ("PYTHON", "LANG", "LC_", "TZ", "SSL_", "TMPDIR", "HOME")
COMMAND_TIMEOUT_SECONDS = 120


def build_clean_environment() -> dict[str, str]:
    """Return this process's environment without the developer's own stores, proxies and accounts."""
    return {
        name: value
        for name, value in os.environ.items()
        if name == "LEGACY_BROWSER"
        or not (
            name.startswith(("LEGACY_", "APIFY_", "AWS_", "SCRAPY_"))
            or name.upper().endswith("_PROXY")
        )
    }


@dataclass(frozen=True)
class CommandResult:
    status: int
    stdout: str
    log: str
    """Standard error, then standard output."""


class Process:
    """A command that runs in the background, in a process group of its own."""

    def __init__(
        self, args: list[str], env: Mapping[str, str], directory: Path, *, warm: bool
    ) -> None:
        self._stdout, self._stderr = directory / "stdout", directory / "stderr"
        self._stdout.touch()
        self._stderr.touch()
        run = run_preloaded_scrapy if warm else exec_scrapy
        self._child = FORK_SERVER.Process(target=run, args=(args, env, self._stdout, self._stderr))
        self._child.start()
        self.pid = self._child.pid

    @property
    def stdout(self) -> str:
        return self._stdout.read_bytes().decode(errors="replace")

    @property
    def log(self) -> str:
        return self._stderr.read_bytes().decode(errors="replace") + self.stdout

    def send_signal(self, signal_number: int) -> None:
        """Signal only the main process, as `kill` does."""
        if self._child.is_alive():
            os.kill(self.pid, signal_number)

    def interrupt(self) -> None:
        """Send SIGINT to the process group, as a terminal does on Ctrl-C."""
        os.killpg(self.pid, signal.SIGINT)

    def kill(self) -> None:
        """Send SIGKILL to the command and its children."""
        if self._child.is_alive():
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._child.kill()  # It may not have its group yet.
            self._child.join()

    def wait(self, timeout: float = COMMAND_TIMEOUT_SECONDS) -> CommandResult:
        self._child.join(timeout)
        if (status := self._child.exitcode) is None:
            self.kill()
            raise TimeoutError(f"still running after {timeout} s:\n{self.log[-4000:]}")
        print(self.log)  # Pytest shows it if the test fails.
        return CommandResult(status, self.stdout, self.log)


class Scrapy:
    """Runs commands on one store. Leaving the `with` block kills those that are still running."""

    def __init__(self, directory: Path, *, warm_start: bool = False) -> None:
        self.directory = directory
        self._warm_start = warm_start
        self.store = directory / "storage"
        self.env = build_clean_environment() | {"LEGACY_STORE": str(self.store)}
        self._processes: list[Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()

    def __call__(self, *args: str | Path, env: Mapping[str, str] | None = None) -> CommandResult:
        return self.start(*args, env=env).wait()

    def start(self, *args: str | Path, env: Mapping[str, str] | None = None) -> Process:
        log_directory = Path(tempfile.mkdtemp(prefix="command-", dir=self.directory))
        env = {**self.env, **(env or {})}
        changed_names = (name for name, _ in env.items() ^ os.environ.items())
        has_same_startup_variables = not any(
            name.startswith(STARTUP_VARIABLES) for name in changed_names
        )
        # The server passes on the environment that it was imported with.
        warm = self._warm_start and args[:1] != ("serve",) and has_same_startup_variables
        process = Process([*map(str, args)], env, log_directory, warm=warm)
        self._processes.append(process)
        return process
