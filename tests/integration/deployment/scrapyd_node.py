"""A real Scrapyd on loopback."""

import json
import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.support.forks import SCRAPY
from tests.support.loopback import find_free_port
from tests.support.waiting import wait_until

PROJECT = "legacy_crawler"


class ScrapydNode:
    """Runs for the duration of a `with` block."""

    def __init__(self, directory: Path, env: Mapping[str, str]) -> None:
        self.directory = directory
        # A checkout on PYTHONPATH would shadow the deployed egg.
        self._env = {name: value for name, value in env.items() if name != "PYTHONPATH"}
        port = find_free_port()
        self.url = f"http://127.0.0.1:{port}/"
        directory.mkdir()
        options = f"http_port = {port}\npoll_interval = 0.1\nitems_dir = items\n"
        (directory / "scrapyd.conf").write_text(f"[scrapyd]\n{options}")

    def __enter__(self) -> Self:
        command = [SCRAPY.with_name("scrapyd"), "--logfile=scrapyd.log"]
        self._process = subprocess.Popen(
            command, cwd=self.directory, env=self._env, process_group=0
        )
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def deploy_project(self, checkout: Path) -> None:
        wait_until(self._is_ready)
        config_path = checkout / "scrapy.cfg"
        target = self.directory.name
        with config_path.open("a") as file:
            file.write(f"\n[deploy:{target}]\nurl = {self.url}\n")
        deploy = [SCRAPY.with_name("scrapyd-deploy"), target]
        subprocess.run(deploy, cwd=checkout, env=self._env, check=True)

    def schedule_job(self, **arguments: object) -> str:
        return self._post_form("schedule.json", spider="legacy", **arguments)["jobid"]

    def cancel_job(self, job: str) -> None:
        assert self._post_form("cancel.json", job=job)["prevstate"] == "running"

    def wait_for_job(self, job: str) -> str:
        """Wait until the job has finished, and return its log."""
        wait_until(lambda: self._request_json(f"status.json?job={job}")["currstate"] == "finished")
        print(log := self.read_log(job))  # Pytest shows it if the test fails.
        return log

    def read_log(self, job: str) -> str:
        path = self.directory / "logs" / PROJECT / "legacy" / f"{job}.log"
        return path.read_text() if path.exists() else ""

    def get_items_path(self, job: str) -> Path:
        return self.directory / "items" / PROJECT / "legacy" / f"{job}.jl"

    def _is_ready(self) -> bool:
        with suppress(OSError):
            return self._request_json("daemonstatus.json")["status"] == "ok"
        return False

    def _post_form(self, route: str, **fields: object) -> Any:
        return self._request_json(route, urlencode({"project": PROJECT, **fields}).encode())

    def _request_json(self, route: str, form: bytes | None = None) -> Any:
        with build_opener(ProxyHandler({})).open(self.url + route, form) as response:
            return json.load(response)
