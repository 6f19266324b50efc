"""A child process that outlives its parent. A file identifies it, so a successor can adopt it."""

import os
from contextlib import suppress
from subprocess import Popen
from typing import Any

import psutil
from scrapy.settings import SETTINGS_PRIORITIES, Settings

from legacy_crawler.addon import OPTIONS
from legacy_crawler.runner.json_files import read_json_file, write_json_file
from legacy_crawler.runner.process import start_child_process
from legacy_crawler.runner.protocol import CrawlSpec
from legacy_crawler.store import Run, Status

MAX_TAIL_BYTES = 8000
MAX_TAIL_LINES = 20
START_TIME_TOLERANCE_SECONDS = 2
# A copy, because launching a browser in this process changes `os.environ` temporarily.
INITIAL_ENVIRONMENT = dict(os.environ)


class DetachedProcess:
    """The process that crawls the stored task of `run`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._state_path = run.directory / "launch.json"
        self._output_path = run.directory / "launch.log"
        self._child: Popen[bytes] | None = None
        self._process: psutil.Process | None = None

    def reset_state(self, timeout_seconds: int) -> None:
        """Store the `runTimeout` for the next process, and forget the previous process."""
        write_json_file(self._state_path, {"timeout": timeout_seconds})

    def read_timeout_seconds(self) -> int:
        return int(self._read_state().get("timeout", 0))

    def start_process(self, settings: Settings) -> None:
        """Start the process with the options in `settings`. Raises `OSError`."""
        arguments = {
            "input": f"run:{self._run.id}",
            "run": self._run.id,
            "runTimeout": self.read_timeout_seconds(),
        }
        spec = CrawlSpec(arguments, _get_command_line_settings(settings))
        self._run.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._output_path.open("wb") as output:
            self._child = start_child_process(
                spec, _build_environment(settings), stdout=output, stderr=output
            )
        self._process = psutil.Process(self._child.pid)
        identity = {"pid": self._process.pid, "startedAt": self._process.create_time()}
        write_json_file(self._state_path, self._read_state() | identity)

    def find_process(self) -> psutil.Process | None:
        """Return the process that was last started for the run, if it is alive, and adopt it."""
        state = self._read_state()
        with suppress(KeyError, psutil.Error):
            process = psutil.Process(state["pid"])
            # A different start time means that the pid has been reused.
            if abs(process.create_time() - state["startedAt"]) < START_TIME_TOLERANCE_SECONDS:
                self._process = process
                return process if self.is_alive() else None
        return None

    def is_alive(self) -> bool:
        if self._child:
            return self._child.poll() is None
        with suppress(psutil.NoSuchProcess):
            if process := self._process:
                return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    def record_exit(self) -> None:
        """Fail the run if the process exited without joining it, and delete the output file."""
        if not self._is_current_process():
            return
        if self._run.get_info().status is Status.READY:
            message = self._read_output_tail() or "The crawl process exited during startup."
            self._run.set_status(Status.FAILED, message)
        self._output_path.unlink(missing_ok=True)

    def _is_current_process(self) -> bool:
        """Return False if the run has been queued again since the process was started."""
        return self._process is not None and self._read_state().get("pid") == self._process.pid

    def _read_output_tail(self) -> str:
        with self._output_path.open("rb") as output:
            output.seek(max(self._output_path.stat().st_size - MAX_TAIL_BYTES, 0))
            lines = output.read().decode(errors="replace").strip().splitlines()
        return "\n".join(lines[-MAX_TAIL_LINES:])

    def _read_state(self) -> dict[str, Any]:
        return dict(read_json_file(self._state_path, {}))


def _get_command_line_settings(settings: Settings) -> dict[str, str]:
    """Return the parent's `-s` options, except for logging and those in the environment."""
    return {
        str(name): value
        for name, value in settings.items()
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        and isinstance(value, str)
        and not str(name).startswith(("LEGACY_", "LOG_"))
    }


def _build_environment(settings: Settings) -> dict[str, str]:
    """Pass the `LEGACY_*` options here, which keeps them out of the summary's resume command."""
    options = {name: str(settings[name]) for name in OPTIONS if settings[name]}
    environment = INITIAL_ENVIRONMENT | options
    environment["LEGACY_TASK_DEFAULTS"] = "{}"  # They are already applied to the stored task.
    environment.pop("LEGACY_API_TOKEN", None)
    return environment
