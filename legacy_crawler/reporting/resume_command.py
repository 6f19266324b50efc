"""The command that resumes a run. It never contains the task or credentials."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.python import global_object_name

from legacy_crawler.feeds.recovery import format_output_argument, get_program_name
from legacy_crawler.logs.secrets import SECRET_NAME, redact_secrets
from legacy_crawler.model.task import FIELD_NAMES
from legacy_crawler.model.urls import strip_feed_credentials
from legacy_crawler.store import Run

type Option = tuple[str, str]
"""A flag and its value."""

STORED_TASK_ARGUMENTS = ("input", "run", "task", *FIELD_NAMES)
SCRAPYD_SETTINGS = ("LOG_FILE", "FEEDS", "JOBDIR")


def describe_resume_command(
    run: Run, arguments: Mapping[str, Any], settings: BaseSettings, spider_name: str = "legacy"
) -> Iterator[str]:
    is_scrapyd_job = "_job" in arguments
    options = [("-a", f"input=run:{run.id}"), ("-a", f"run={run.name or run.id}")]
    options += [
        ("-a", f"{name}={value}")
        for name, value in arguments.items()
        if name not in STORED_TASK_ARGUMENTS and not name.startswith("_")
    ]
    for name in filter(lambda name: _is_from_command_line(settings, name), settings):
        if not (is_scrapyd_job and name in SCRAPYD_SETTINGS):
            options += _build_setting_options(settings, name)
    public_options = [option for option in options if not _is_secret(option)]
    if is_scrapyd_job:
        yield "Resume it by scheduling the spider with:"
        fields = (value if flag == "-a" else f"setting={value}" for flag, value in public_options)
        yield f"  {shlex.join(token for field in fields for token in ('--data-urlencode', field))}"
    else:
        tokens = [token for option in public_options for token in option]
        yield "Resume it with:"
        yield f"  {shlex.join([get_program_name(), 'crawl', spider_name, *tokens])}"
    if secret_names := [
        _format_option_name(option) for option in options if option not in public_options
    ]:
        yield f"  Add the options that contain credentials: {', '.join(secret_names)}"


def _is_from_command_line(settings: BaseSettings, name: str) -> bool:
    return settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]


def _build_setting_options(settings: BaseSettings, name: str) -> list[Option]:
    value = settings[name]
    if isinstance(value, BaseSettings):
        value = {_format_key(key): value[key] for key in value if _is_from_command_line(value, key)}
    if name == "FEEDS":
        outputs = [_build_output_option(uri, options) for uri, options in value.items()]
        # Scrapy takes either -o or -O.
        if all(outputs) and len({output[0] for output in outputs if output}) < 2:
            return [output for output in outputs if output]
    if isinstance(value, dict | list):
        value = orjson.dumps(value, global_object_name).decode()
    return [("-s", f"{name}={value}")]


def _format_key(key: object) -> str:
    return global_object_name(key) if isinstance(key, type) else str(key)


def _build_output_option(uri: str, options: dict[str, Any]) -> Option | None:
    """Return the feed as an -o or -O option, or None if its `options` need FEEDS."""
    format_name = options.get("format")
    flag = {None: "-o", "overwrite": "-O"}.get(options.get("mode"))
    if not (flag and format_name) or options.keys() - {"format", "mode"}:
        return None
    return flag, format_output_argument(uri, format_name)


def _is_secret(option: Option) -> bool:
    value = option[1]
    name, _, setting_value = value.partition("=")
    has_credentials = any(strip_feed_credentials(text) != text for text in (value, setting_value))
    return (
        has_credentials
        or redact_secrets(value) != value
        or bool(setting_value and SECRET_NAME.search(name))
    )


def _format_option_name(option: Option) -> str:
    flag, value = option
    name = value.partition("=")[0] if flag in ("-a", "-s") else strip_feed_credentials(value)
    return f"{flag} {name}"
