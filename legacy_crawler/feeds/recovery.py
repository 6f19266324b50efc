"""The `export` commands that get a run's results out of the store."""

import os
import posixpath
import shlex
import sys
from pathlib import Path
from typing import Any

import orjson
from scrapy.settings import Settings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.python import global_object_name

from legacy_crawler.feeds import uris
from legacy_crawler.feeds.feed import Feed
from legacy_crawler.model.urls import strip_feed_credentials
lazy from legacy_crawler.store import Run
lazy from legacy_crawler.store.catalog import DEFAULT_LOCATION

INSTALLED_COMMAND = "legacy-crawler"


def get_program_name() -> str:
    """Return the command name that started this process."""
    return INSTALLED_COMMAND if Path(sys.argv[0]).stem == INSTALLED_COMMAND else "scrapy"


def build_export_command(run: Run, *output: str, profile: str | None = None) -> str:
    """Return the command that exports `run` to `output`, by default results.json."""
    return _format_export_command(run, list(output or ("-O", "results.json")), profile)


def build_recovery_command(run: Run, feed: Feed, *, partial: bool) -> str:
    """Return the command that writes `feed` again, to a local file if its URI has credentials."""
    uri, format_name = feed.build_batch_template(), feed.options["format"]
    if strip_feed_credentials(uri) != uri:
        uri = posixpath.basename(strip_feed_credentials(uri))
    if partial and not feed.is_stdout:
        uri = uris.build_partial_uri(uri)
    profile = getattr(feed.spider, "profile", None)
    mode = "overwrite" if partial else feed.options["mode"]
    if (custom_options := _get_custom_options(feed)) or mode == "create":
        entry = {
            "format": format_name,
            "mode": mode,
            "view": feed.options["view"],
            **custom_options,
        }
        feeds = orjson.dumps({uri: entry}, _get_import_path).decode()
        return _format_export_command(run, ["-s", f"FEEDS={feeds}"], profile)
    tokens = ["-O" if mode == "overwrite" else "-o", format_output_argument(uri, format_name)]
    for name, value in feed.options["view"].items():
        if value is not None:
            tokens += [
                "-a",
                f"{name}={','.join(value) if isinstance(value, list | tuple) else value}",
            ]
    return _format_export_command(run, tokens, profile)


def format_output_argument(uri: str, format_name: str) -> str:
    """Format a feed as the value of -o or -O."""
    uri = "-" if uri == "stdout:" else uri
    return uri if uri.endswith(f".{format_name}") else f"{uri}:{format_name}"


def _get_custom_options(feed: Feed) -> dict[str, Any]:
    """Return the non-default options that -O and -a cannot express."""
    defaults = feed_complete_default_values_from_settings({}, Settings())
    return {
        name: value
        for name, value in feed.options.items()
        if name not in ("format", "mode", "overwrite", "view")
        and value != defaults.get(name)
        and (name, value) != ("encoding", "utf-8")
    }


def _get_import_path(value: Any) -> str:
    return global_object_name(value) if hasattr(value, "__qualname__") else str(value)


def _format_export_command(run: Run, tokens: list[str], profile: str | None) -> str:
    # A database URL may contain credentials, so the command names only a directory or a profile.
    if not run.database.is_shared:
        store = run.directory.parent.parent
        default_store = (
            Path(os.environ.get("LEGACY_STORE") or DEFAULT_LOCATION).expanduser().absolute()
        )
        if store != default_store:
            tokens = [*tokens, "-s", f"LEGACY_STORE={store}"]
    elif profile:
        tokens = [*tokens, "-a", f"profile={profile}"]
    return shlex.join([get_program_name(), "export", run.id, *tokens])
