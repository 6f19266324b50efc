import json

import pytest

from tests.integration.host_project import project

COMPONENTS = f"{project.__name__}.components"


@pytest.fixture
def scrapy(scrapy):
    """Runs commands in the host project."""
    scrapy.env["SCRAPY_SETTINGS_MODULE"] = f"{project.__name__}.settings"
    return scrapy


@pytest.fixture
def host_crawl(crawl):
    """`host_crawl(task, NAME=value)` sets NAME. A list names classes of `project.components`."""

    def run_crawl(task, env=None, **settings):
        return crawl(task, *format_settings(settings), env=env)

    return run_crawl


@pytest.fixture
def report_settings(tmp_path):
    return {"EXTENSIONS": ["SignalRecorder"], "TEST_REPORT": tmp_path / "report.json"}


@pytest.fixture
def read_report(tmp_path):
    return lambda: json.loads((tmp_path / "report.json").read_text())


def format_settings(settings):
    for name, value in settings.items():
        yield from ("-s", f"{name}={_format_value(value)}")


def _format_value(value):
    if isinstance(value, list):
        paths = (name if "." in name else f"{COMPONENTS}.{name}" for name in value)
        value = {path: 300 + index for index, path in enumerate(paths)}
    return json.dumps(value) if isinstance(value, dict) else value
