from contextlib import closing

import pytest

from legacy_crawler.model.errors import UserError
from legacy_crawler.store.key_value_store import MAX_KEY_LENGTH, KeyValueStore


def test_value_is_replaced_within_its_run_and_namespace_only(store, run):
    values, key = KeyValueStore(run), "𝄞" * MAX_KEY_LENGTH
    values.set_value(key, b"{}", "application/json")
    values.set_value(key, b"\0\xff", "application/octet-stream")
    assert values.get_value(key) == (b"\0\xff", "application/octet-stream")
    assert values.get_value("missing") is None
    assert KeyValueStore(run, "global").get_value(key) is None
    with closing(store.create_run({})) as other_run:
        assert KeyValueStore(other_run).get_value(key) is None


def test_invalid_keys_are_rejected(run):
    for key in ("", "a\0b", "k" * (MAX_KEY_LENGTH + 1)):
        with pytest.raises(UserError, match="1 to 256 characters"):
            KeyValueStore(run).set_value(key, b"", "text/plain")
