"""The server's browsers start and exit without affecting each other or its crawls."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.integration.server.serving import Server
from tests.support.waiting import wait_until

VALIDATION_PATH = "/console/check?thorough=1"


def test_concurrent_validations_and_run_finish_without_leaks(scrapy, site):
    validations_finished = threading.Event()
    shop = site({"/": lambda _: validations_finished.wait(100) and "Page"})
    draft = {"input": {"startUrls": [shop.build_url()]}}
    with Server(scrapy) as server, ThreadPoolExecutor() as pool:
        process = psutil.Process(server.process.pid)
        saved = server.post("/v2/actor-tasks", {"name": "shop", **draft}).data
        validations = [pool.submit(server.post, VALIDATION_PATH, draft) for _ in range(2)]
        wait_until(process.children)
        run = server.post(f"/v2/actor-tasks/{saved['id']}/runs").data
        assert [validation.result().data["problems"] for validation in validations] == [[], []]
        validations_finished.set()
        finished_run = server.get(f"/v2/actor-runs/{run['id']}?waitForFinish=60").data
        assert finished_run["status"] == "SUCCEEDED"

        wait_until(lambda: not process.children())
        open_file_names = [
            link.readlink().name
            for link in Path(f"/proc/{process.pid}/fd").iterdir()
            if link.exists()
        ]
        assert not [name for name in open_file_names if name.startswith("legacy-crawler-")]
