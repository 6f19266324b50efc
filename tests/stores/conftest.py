import json

import pytest

from tests.stores.dumps import FORMAT_DIRECTORIES, get_backend_name, restore_store


@pytest.fixture(params=FORMAT_DIRECTORIES, ids=lambda directory: directory.name)
def format_directory(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path, format_directory):
    """The location of a restored store that this release has not opened yet."""
    is_sqlite = request.param == "sqlite"
    restored = str(tmp_path / "storage") if is_sqlite else request.getfixturevalue("postgres_url")
    restore_store(format_directory, restored)
    return restored


@pytest.fixture
def expected(format_directory, location):
    """What the release that wrote the store read from it."""
    return json.loads((format_directory / get_backend_name(location) / "expected.json").read_text())
