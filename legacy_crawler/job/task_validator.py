"""Finds the validation errors that need a browser: in selectors, functions and workers."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from legacy_crawler.browser.tab import Tab
from legacy_crawler.injected.scripts import (
    Scripts,
    build_function_factory,
    build_selector_validation,
)
from legacy_crawler.job.blank_tab import BlankTab
from legacy_crawler.loaders.shared_tab import SharedTab
from legacy_crawler.model.errors import FieldError
from legacy_crawler.model.masking import find_masked_secrets
from legacy_crawler.model.task import Task

DEFINITION_TIMEOUT_SECONDS = 10
SELECTOR_FIELDS = (
    "clickableElementsSelector",
    "contentSelector",
    "titleSelector",
    "cleanupSelector",
)


class TaskValidator:
    def __init__(self, blank_tab: BlankTab) -> None:
        self._blank_tab = blank_tab

    async def validate_task(self, fields: Mapping[str, Any]) -> list[FieldError]:
        """`fields` need not be a valid task otherwise."""
        tab = await self._blank_tab.get_tab()
        errors = find_masked_secrets(fields)
        for field, selector, may_be_xpath in _find_selectors(fields):
            expression = build_selector_validation(selector, allows_xpath=may_be_xpath)
            errors.append(FieldError(field, await tab.evaluate_expression(expression)))
        for field, source in _find_functions(fields):
            name = field.rpartition(".")[2]
            errors.append(FieldError(field, await _validate_function(tab, name, source)))
        if workers := [w for w in _to_list(fields.get("workers")) if isinstance(w, str)]:
            scripts = Scripts(Task.model_validate({"startUrls": "http://localhost", "workers": []}))
            shared_tab = await SharedTab.open(tab.context.connection, scripts, lambda _: None)
            with closing(shared_tab):
                errors += await shared_tab.load_workers(workers)
        return [error for error in errors if error.message]


async def _validate_function(tab: Tab, name: str, source: str) -> str:
    """Return the error message, or an empty string if `source` defines the function."""
    factory = build_function_factory(source, name, f"typeof $function + ' ' + typeof {name}")
    with suppress(TimeoutError):
        async with asyncio.timeout(DEFINITION_TIMEOUT_SECONDS):
            response = await tab.session.call_command(
                "Runtime.evaluate", expression=f"(\n{factory}\n)({{}})"
            )
        if details := response.get("exceptionDetails"):
            error = details.get("exception", {}).get("description", "").partition("\n")[0]
            line = min(max(details["lineNumber"], 1), source.rstrip().count("\n") + 1)
            if error.startswith("SyntaxError: "):
                return f"has a syntax error at line {line}: {error.removeprefix('SyntaxError: ')}"
            return f"should be a function, such as function {name}(...) {{ ... }} ({error})"
        message_by_types = {
            "function undefined": "",
            "function function": f"should start with {name}; other functions may follow it",
        }
        default_message = f"should be a function: function {name}(...) {{ ... }}"
        return message_by_types.get(response["result"].get("value"), default_message)
    tab.terminate_script()
    return f"did not finish within {DEFINITION_TIMEOUT_SECONDS} s when its definition was evaluated"


def _to_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _find_levels(fields: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    rules = fields.get("crawlingRules")
    for index, level in enumerate(_to_list(rules.get("levels")) if isinstance(rules, dict) else ()):
        if isinstance(level, dict):
            yield f"crawlingRules.levels[{index}]", level


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _find_selectors(fields: Mapping[str, Any]) -> Iterator[tuple[str, str, bool]]:
    yield from (
        (name, fields[name], False) for name in SELECTOR_FIELDS if _is_text(fields.get(name))
    )
    for path, level in _find_levels(fields):
        for index, position in enumerate(_to_list(level.get("positions"))):
            if isinstance(position, str):
                yield f"{path}.positions[{index}]", position, True


def _find_functions(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    candidates = [(name, fields.get(name)) for name in ("pageFunction", "interceptRequest")]
    candidates += [
        (f"{path}.urlTransformation", level.get("urlTransformation"))
        for path, level in _find_levels(fields)
    ]
    return ((field, str(source)) for field, source in candidates if _is_text(source))
