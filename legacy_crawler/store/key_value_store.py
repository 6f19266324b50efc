"""A run's key-value store."""

from typing import NamedTuple

from sqlalchemy import select

from legacy_crawler.model.errors import UserError
from legacy_crawler.store.database import remove_nul_characters
from legacy_crawler.store.run import Run
from legacy_crawler.store.schema import key_values

MAX_KEY_LENGTH = 256


class StoredValue(NamedTuple):
    value: bytes
    content_type: str


class KeyValueStore:
    """The values of one `namespace`, whose keys are independent of other namespaces' keys."""

    def __init__(self, run: Run, namespace: str = "default") -> None:
        self._database = run.database
        self._scope = {"run": run.number, "namespace": namespace}

    def get_value(self, key: str) -> StoredValue | None:
        _validate_key(key)
        query = select(*key_values.c[StoredValue._fields]).filter_by(**self._scope, key=key)
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return StoredValue._make(row) if row else None

    def set_value(self, key: str, value: bytes, content_type: str) -> None:
        _validate_key(key)
        row = {
            "key": key,
            "value": value,
            "content_type": remove_nul_characters(content_type),
            "size_bytes": len(value),
        }
        with self._database.write() as connection:
            connection.execute(self._database.build_replace(key_values), self._scope | row)


def _validate_key(key: str) -> None:
    if not 0 < len(key) <= MAX_KEY_LENGTH or "\0" in key:
        raise UserError(
            f"The key {key[:40]!r} is invalid: a key has 1 to {MAX_KEY_LENGTH} characters, "
            "and no NUL."
        )
