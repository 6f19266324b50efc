import os
from unittest.mock import patch

import pytest

from tests.support.commands import build_clean_environment
from tests.support.forks import CHECKOUT


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Run each test outside any Scrapy project, with the default store in `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    environment = build_clean_environment() | {"PYTHONPATH": str(CHECKOUT)}
    with patch.dict(os.environ, environment, clear=True):
        yield
