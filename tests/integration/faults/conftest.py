import json
import threading

import psutil
import pytest


@pytest.fixture
def release_event():
    """Pages block on this event to keep a request in flight."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def webhook_server(site):
    """A webhook receiver. `get_statuses()` returns the run statuses that it received."""
    server = site({"/hook": "Thanks"})
    server.get_statuses = lambda: [
        json.loads(request.body)["status"] for request in server.requests
    ]
    return server


@pytest.fixture
def find_child_processes():
    """Returns the descendants of a running crawl whose command line contains `text`."""

    def find_processes(running, text=""):
        processes = []
        for child in psutil.Process(running.process.pid).children(recursive=True):
            try:
                if text in " ".join(child.cmdline()):
                    processes.append(child)
            except psutil.Error:
                continue
        return processes

    return find_processes
