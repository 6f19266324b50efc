"""Masks a task's secrets for the API, and restores them when the task is sent back."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from legacy_crawler.model.errors import FieldError, InvalidTaskError
from legacy_crawler.model.secrets import MASK, Secret, find_secrets, replace_secrets

MISSING_SECRET_MESSAGE = f"has the mask {MASK} in place of a secret; type the real value again"
AMBIGUOUS_SECRET_MESSAGE = (
    f"has the mask {MASK}, which matches more than one saved secret; type the real value again"
)


def mask_secrets(fields: Mapping[str, Any]) -> dict[str, Any]:
    return replace_secrets(fields, lambda _: MASK)


def find_masked_secrets(fields: Mapping[str, Any]) -> list[FieldError]:
    """Return a validation error for each field that has the mask in place of a secret."""
    if MASK not in repr(fields):  # Much faster than a search of many start URLs.
        return []
    masked_fields = (secret.field for secret in find_secrets(fields) if secret.value == MASK)
    return [FieldError(field, MISSING_SECRET_MESSAGE) for field in dict.fromkeys(masked_fields)]


def restore_secrets(fields: Mapping[str, Any], saved: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each mask with its secret in `saved`.

    Raise `InvalidTaskError` if a mask matches no secret, or several different ones.
    """
    if MASK not in repr(fields):
        return dict(fields)
    # Entries that differ only in their secrets can be restored only while their field is unchanged.
    unchanged_fields = {
        name: saved[name]
        for name, masked in mask_secrets(saved).items()
        if name in fields and repr(fields[name]) == repr(masked)  # With `==`, True equals 1.
    }
    saved_secrets = _SecretIndex(saved)
    field_errors: dict[str, FieldError] = {}

    def get_saved_value(secret: Secret) -> Any:
        if secret.value != MASK:
            return secret.value
        candidates = saved_secrets.find_candidates(secret)
        if len(candidates) == 1:
            return next(iter(candidates))
        message = AMBIGUOUS_SECRET_MESSAGE if candidates else MISSING_SECRET_MESSAGE
        field_errors[secret.field] = FieldError(secret.field, message)
        return MASK

    changed_fields = {name: value for name, value in fields.items() if name not in unchanged_fields}
    restored = {**fields, **unchanged_fields, **replace_secrets(changed_fields, get_saved_value)}
    if errors := list(field_errors.values()) or find_masked_secrets(restored):
        raise InvalidTaskError(errors)
    return restored


class _SecretIndex:
    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._values: dict[Hashable, set[Any]] = defaultdict(set)
        for secret in find_secrets(fields):
            for key in self._build_keys(secret):
                self._values[key].add(secret.value)

    def find_candidates(self, secret: Secret) -> set[Any]:
        """Return the values that match `secret` best. Its label or context may have been edited."""
        exact, by_label, by_context, by_scope = (
            self._values[key] for key in self._build_keys(secret)
        )
        return exact or (by_label | by_context if secret.label else by_context) or by_scope

    @staticmethod
    def _build_keys(secret: Secret) -> tuple[Hashable, ...]:
        return (
            ("exact", secret.scope, secret.label, secret.context),
            ("label", secret.scope, secret.label),
            ("context", secret.scope, secret.context),
            ("scope", secret.scope),
        )
