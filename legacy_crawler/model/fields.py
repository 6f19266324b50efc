"""The base model and the lenient field types of a task."""

from typing import Annotated, Any

import ada_url
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.alias_generators import to_camel


class TaskModel(BaseModel):
    """An object of a task: camel-case names, and null or blank for a default."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        coerce_numbers_to_str=True,
        defer_build=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _remove_blank_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {
            name: value
            for name, value in cls.normalize_fields(data).items()
            if value is not None and (name in VERBATIM_FIELDS or not _is_blank(value))
        }

    @classmethod
    def normalize_fields(cls, data: dict[str, Any]) -> dict[str, Any]:
        """Convert the accepted alternative forms of fields to the model's own."""
        return data


VERBATIM_FIELDS = frozenset({"customData", "finishWebhookData", "value", "replacement"})


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


def is_web_url(url: str) -> bool:
    return url[:8].lower().startswith(("http://", "https://")) and ada_url.check_url(url)


def require_web_url(url: str) -> str:
    if not is_web_url(url := url.strip()):
        raise ValueError("should be a full URL that starts with http:// or https://")
    return url


def _to_upper_case(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


def _wrap_in_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


WebUrl = Annotated[str, AfterValidator(require_web_url)]
AnyCase = BeforeValidator(_to_upper_case)
OneOrMany = BeforeValidator(_wrap_in_list)
