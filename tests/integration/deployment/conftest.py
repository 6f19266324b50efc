import shutil

import pytest

from tests.support.forks import CHECKOUT

PACKAGES = ("legacy_crawler", "settings_profiles")
PROJECT_FILES = ("pyproject.toml", "requirements.txt", "scrapy.cfg", "setup.py")


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project. Only its injected script sets `window.builtFrom`."""
    copy = tmp_path / "checkout"
    for name in PACKAGES:
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in PROJECT_FILES:
        shutil.copy(CHECKOUT / name, copy)
    with (copy / "legacy_crawler/injected/bundles/browser.js").open("a") as script:
        script.write("\nglobalThis.builtFrom = 'the copy';")
    return copy
