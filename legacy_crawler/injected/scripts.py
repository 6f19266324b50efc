"""Builds the scripts that run in pages, from the bundles, the libraries and the task."""

import re
import secrets
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import orjson
from pydantic.alias_generators import to_camel

from legacy_crawler.browser.options import VIEWPORT_SIZE
from legacy_crawler.model import limits, pseudo_url
from legacy_crawler.model.regex import Pattern
from legacy_crawler.model.rewrites import Rewriter, Step
from legacy_crawler.model.rules import Level, format_rule_name, wildcard_to_regex
from legacy_crawler.model.task import Task

# These parameters shadow the page's globals, so that no module loader can capture the library.
LIBRARIES = {
    "jQuery": ("jquery.min.js", "module, window, JSON, define"),
    "underscore": ("underscore.min.js", "module, exports, define"),
}
SOURCE_NAME_PREFIX = "//# sourceURL=task://"


@cache
def read_source(path: str) -> str:
    return files("legacy_crawler.injected").joinpath(path).read_text("utf-8")


def add_source_name(source: str, name: str) -> str:
    """Make stack traces show `name`, unless `source` already has a name."""
    return (
        source if SOURCE_NAME_PREFIX in source else f"{source}\n{SOURCE_NAME_PREFIX}{quote(name)}"
    )


def build_function_factory(source: str, name: str, return_expression: str = "$function") -> str:
    """Wrap the user's function in a sloppy-mode function that takes its scope and returns it.

    As the initializer of a declaration, `source` may have any name, comments and a semicolon.
    """
    body = f"const $function = {source}\n; return {return_expression};"
    factory = f"(function () {{ with (arguments[0]) {{ {body} }} }})"
    return add_source_name(factory, name)


def build_selector_validation(selector: str, *, allows_xpath: bool) -> str:
    """An expression that evaluates to the validation error for `selector`, or to ""."""
    config = {"selector": selector, "allowsXPath": allows_xpath}
    return _build_install_call("selector_validator", _to_json(config))


def build_socket_guard(check_url_prefix: str) -> str:
    """A script that makes each WebSocket first request `check_url_prefix` plus its URL.

    The response's body is the URL to connect to. An empty body blocks the socket.
    """
    return _build_install_call("socket_guard", _to_json({"checkUrlPrefix": check_url_prefix}))


@dataclass(frozen=True)
class Scripts:
    """A task's scripts. Each binds the entry points of one bundle to `binding_name`."""

    task: Task
    run_id: str | None = None
    task_id: str | None = None
    reports_link_decisions: bool = False

    @cached_property
    def binding_name(self) -> str:
        """A top-level constant is no property of `window`: pages can neither list nor guess it."""
        return f"_{secrets.token_hex(12)}"

    @cached_property
    def for_rendered_pages(self) -> str:
        return self._build_script("browser")

    @cached_property
    def for_shared_tab(self) -> str:
        return self._build_script("shared_tab")

    @cached_property
    def for_blank_page(self) -> str:
        return self._build_script("start_urls")

    @cached_property
    def for_picker(self) -> str:
        return self._build_script("picker")

    def build_call(self, entry_point: str, *arguments: object) -> str:
        return f"{self.binding_name}.{entry_point}({_to_json(arguments)[1:-1]})"

    def _build_script(self, bundle_name: str) -> str:
        is_injected = {
            "jQuery": self.task.inject_jquery,
            "underscore": self.task.inject_underscore_js,
        }
        libraries = ",".join(
            f"{name}({parameters}) {{ {_read_library(file_name)}\n}}"
            for name, (file_name, parameters) in LIBRARIES.items()
            if is_injected[name]
        )
        config = f"{{...{_to_json(self._build_config())}, libraries: {{{libraries}}}}}"
        return f"const {self.binding_name} = {_build_install_call(bundle_name, config)};"

    def _build_config(self) -> dict[str, Any]:
        """See `Config` in js/types.d.ts."""
        task = self.task
        levels = task.crawling_rules.levels if task.crawling_rules else []
        purls = [(entry.value, entry.key) for entry in task.crawl_purls if entry.value]
        return {
            "purls": [
                (pseudo_url.get_literal_prefix(purl), _serialize_pseudo_url(purl), label)
                for purl, label in purls
            ],
            "considerUrlFragment": task.consider_url_fragment,
            "rewrites": [*map(serialize_rewrite, Rewriter(task.url_rewrites, "PAGES").steps)],
            "clickableElementsSelector": task.clickable_elements_selector,
            "allowedClickRequests": [*map(_serialize_pseudo_url, task.allowed_click_requests)],
            "pageFunction": _serialize_function(task.page_function, "pageFunction"),
            "interceptRequest": _serialize_function(task.intercept_request, "interceptRequest"),
            "customData": _to_json(task.custom_data),
            "runId": self.run_id,
            "taskId": self.task_id,
            "resourceTimeoutMs": task.resource_timeout,
            "maxScrollHeight": task.max_infinite_scroll_height,
            "obeysRobots": not task.ignore_robots_txt,
            "tracksActivityFromStart": bool(task.managed_resources)
            or any(level.has_simulation for level in levels),
            "levels": [_serialize_level(index, level) for index, level in enumerate(levels)],
            "hasWorkers": task.workers is not None,
            "contentSelector": task.content_selector,
            "titleSelector": task.title_selector,
            "cleanupSelector": task.cleanup_selector,
            "reportsLinkDecisions": self.reports_link_decisions,
            "windowSize": VIEWPORT_SIZE,
            "limits": {
                "maxLinks": limits.MAX_LINKS_PER_PAGE,
                "maxClickSamples": limits.MAX_CLICK_SAMPLES,
                "maxResultBytes": limits.MAX_RESULT_BYTES,
                "maxUrlLength": limits.MAX_URL_LENGTH,
                "maxSnapshots": limits.MAX_SNAPSHOTS_PER_PAGE,
                "maxLogLines": limits.MAX_LOG_LINES_PER_PAGE,
            },
        }


def _build_install_call(bundle_name: str, config_expression: str) -> str:
    """A bundle declares the variable `bundle`, which the enclosing function keeps off `window`."""
    source = read_source(f"bundles/{bundle_name}.js")
    return f"(() => {{\n{source}\nreturn bundle.install; }})()({config_expression})"


def _to_json(value: object) -> str:
    return orjson.dumps(value).decode()


def _read_library(file_name: str) -> str:
    return re.sub(r"//# sourceMappingURL=.*", "", read_source(f"vendor/{file_name}"))


def _serialize_function(source: str | None, name: str) -> str | None:
    return build_function_factory(source, name) if source else None


def serialize_pattern(pattern: Pattern) -> str | dict[str, Any]:
    """See `Pattern` in js/types.d.ts."""
    if pattern.program is None:
        return pattern.source
    program = _serialize_fields(pattern.program)
    return {
        "source": pattern.source,
        "name": pattern.name,
        "nativeLimit": pattern.native_limit and _serialize_fields(pattern.native_limit),
        "program": _to_json(program | {"groupIndexesByName": pattern.group_indexes_by_name}),
    }


def _serialize_fields(instance: object) -> dict[str, Any]:
    return {to_camel(name): value for name, value in vars(instance).items()}


def _serialize_pseudo_url(purl: str) -> str | dict[str, Any]:
    return serialize_pattern(pseudo_url.compile_pseudo_url(purl))


def serialize_rewrite(step: Step) -> dict[str, Any]:
    return {
        "conditions": [*map(serialize_pattern, step.conditions)],
        "block": step.block,
        "replacements": [(serialize_pattern(pattern), text) for pattern, text in step.replacements],
    }


def _serialize_level(index: int, level: Level) -> dict[str, Any]:
    return {
        "rules": [_serialize_rule(index, key, pattern) for key, pattern in level.list_rules()],
        "urlFromOnclick": level.url_from_onclick,
        "urlTransformation": _serialize_function(level.url_transformation, "urlTransformation"),
        "simulateClick": level.simulate_click,
        "simulateScroll": level.simulate_scroll,
    }


def _serialize_rule(level_index: int, key: str, pattern: str) -> dict[str, str]:
    name = format_rule_name(level_index, key, pattern)
    if key != "positions":
        pattern = wildcard_to_regex(pattern, whole=key.endswith("Text"))
    return {"key": key, "name": name, "pattern": pattern}
