"""Reads a task from its location, and inlines the files that it references."""

import hashlib
import logging
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeGuard
from urllib.parse import SplitResult, unquote, urlsplit

from scrapy.settings import BaseSettings
from w3lib.encoding import read_bom
lazy import boto3

from legacy_crawler.injected.scripts import add_source_name
from legacy_crawler.model import limits
from legacy_crawler.model.errors import FieldError, InvalidTaskError, UserError
from legacy_crawler.model.parsing import parse_fields, parse_json
from legacy_crawler.model.task import normalize_entries
from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.direct_http import open_url
from legacy_crawler.store import Store

DOWNLOAD_TIMEOUT_SECONDS = 60
LIST_FIELDS = ("startUrls", "crawlPurls")
# On the command line, these are parsed as JSON if they start with { or [. The others are text.
STRUCTURED_FIELDS = (
    *LIST_FIELDS,
    *("customHttpHeaders", "proxyConfiguration", "proxyGroups", "cookies", "customData"),
    *("crawlingRules", "urlRewrites", "managedResources", "workers", "checks", "retryStatusCodes"),
)


@dataclass(frozen=True)
class TaskSource:
    fields: dict[str, Any]
    """With the files' contents in place of their names."""
    task_id: str | None = None
    field_errors: list[FieldError] = field(default_factory=list)

    def merge_field_errors(self, error: InvalidTaskError) -> list[FieldError]:
        """Omit the errors of a field whose file could not be read, which only say it is empty."""
        unreadable_fields = {file_error.field.partition("[")[0] for file_error in self.field_errors}
        return self.field_errors + [
            other for other in error.field_errors if other.field not in unreadable_fields
        ]


def read_task(
    location: str, settings: BaseSettings, overrides: Mapping[str, str] | None = None
) -> TaskSource:
    """`location` is a path, an http(s):// or s3:// URL, inline JSON, or task:NAME or run:NAME."""
    location = location.strip().removeprefix("\ufeff")
    directory, task_id = None, None
    if location.startswith(("task:", "run:")):
        fields, task_id = _read_from_store(location, settings)
    elif location.startswith(("{", "[", "/*")) or (location.startswith("//") and "\n" in location):
        fields = parse_fields(_decode_text(location.encode(errors="replace"), "The task"))
    elif location.lower().startswith(("http://", "https://", "s3://")):
        fields = parse_fields(_download_task(location, settings))
    else:
        path = Path(location).expanduser().resolve()
        fields, directory = parse_fields(_read_file(path)), path.parent
        task_id = f"{path.stem}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    fields |= {name: _parse_override(name, value) for name, value in (overrides or {}).items()}
    return build_task_source(apply_task_defaults(fields, settings), directory, task_id)


def apply_task_defaults(fields: dict[str, Any], settings: BaseSettings) -> dict[str, Any]:
    """Return `fields` with `LEGACY_TASK_DEFAULTS` for those that the task omits."""
    defaults = settings.getdict("LEGACY_TASK_DEFAULTS")
    return fields | {name: value for name, value in defaults.items() if fields.get(name) is None}


def build_task_source(
    fields: Mapping[str, Any], directory: Path | None = None, task_id: str | None = None
) -> TaskSource:
    """If `directory` is None, the task may not reference files."""
    inliner = _FileInliner(directory)
    return TaskSource(inliner.inline_files(dict(fields)), task_id, inliner.field_errors)


def parse_list_entries(text: str, key: object) -> Iterator[dict[str, Any]]:
    """Yield the entries of a list with one value per line."""
    lines = (line.strip() for line in text.splitlines())
    return ({"key": key, "value": line} for line in lines if line and not line.startswith("#"))


class _FileInliner:
    def __init__(self, directory: Path | None) -> None:
        self.field_errors: list[FieldError] = []
        self._directory = directory

    def inline_files(self, fields: dict[str, Any]) -> dict[str, Any]:
        for name in ("pageFunction", "interceptRequest"):
            if _is_file_reference(fields.get(name)):
                fields[name] = self._read_reference(name, fields[name])
        for name in LIST_FIELDS:
            entries = normalize_entries(fields.get(name))
            if isinstance(entries, list) and any(map(_is_file_reference, entries)):
                fields[name] = list(self._inline_entries(name, entries))
        workers = fields.get("workers")
        if isinstance(workers := [workers] if _is_file_reference(workers) else workers, list):
            fields["workers"] = [
                self._inline_worker(index, worker) for index, worker in enumerate(workers)
            ]
        rules = fields.get("crawlingRules")
        if isinstance(rules, dict) and isinstance(rules.get("levels"), list):
            levels = [
                self._inline_level(index, level) for index, level in enumerate(rules["levels"])
            ]
            fields["crawlingRules"] = rules | {"levels": levels}
        return fields

    def _inline_entries(self, name: str, entries: list[Any]) -> Iterator[Any]:
        for index, entry in enumerate(entries):
            if _is_file_reference(entry):
                yield from parse_list_entries(
                    self._read_reference(f"{name}[{index}]", entry), entry.get("key")
                )
            else:
                yield entry

    def _inline_worker(self, index: int, worker: Any) -> Any:
        if not _is_file_reference(worker):
            return worker
        source = self._read_reference(f"workers[{index}]", worker)
        return (
            add_source_name(source, str(worker["file"]))
            if source
            else "export default { start() {} }"
        )

    def _inline_level(self, index: int, level: Any) -> Any:
        if isinstance(level, dict) and _is_file_reference(script := level.get("urlTransformation")):
            path = f"crawlingRules.levels[{index}].urlTransformation"
            return level | {"urlTransformation": self._read_reference(path, script)}
        return level

    def _read_reference(self, path: str, reference: dict[str, Any]) -> str:
        try:
            if self._directory is None:
                raise UserError("names a file, which only a task in a local file may do")
            text = _read_file(self._directory / str(reference["file"]).strip().replace("\\", "/"))
            if not text.strip():
                raise UserError(f"{reference['file']} is empty")
        except UserError as error:
            self.field_errors.append(FieldError(path, str(error)))
            return ""
        return text


def _is_file_reference(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and "file" in value


def _parse_override(name: str, value: object) -> Any:
    if not isinstance(value, str):
        return value
    is_json = name in STRUCTURED_FIELDS and value.lstrip().startswith(("{", "["))
    return parse_json(value, name) if is_json or value == "null" else value


def _decode_text(data: bytes, description: str) -> str:
    if len(data) > limits.MAX_TASK_BYTES:
        raise UserError(
            f"{description} is over the limit of {limits.MAX_TASK_BYTES // limits.MEGABYTE} MB"
        )
    encoding, bom = read_bom(data)
    try:
        return data.removeprefix(bom or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{description} is not UTF-8 text (line {line}); save it as UTF-8"
        ) from None


def _read_stream(stream: IO[bytes], description: str) -> str:
    return _decode_text(stream.read(limits.MAX_TASK_BYTES + 1), description)


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return _read_stream(stream, str(path))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"{str(path)[:200]} cannot be read: {reason}") from None


def _read_from_store(location: str, settings: BaseSettings) -> tuple[dict[str, Any], str | None]:
    kind, _, name = location.partition(":")
    with Store(settings["LEGACY_STORE"]) as store:
        if kind == "run":
            with closing(store.open_run(name)) as run:
                return run.get_task(), run.task_id
        if saved := store.find_task(name):
            return saved.input, saved.id
    raise UserError(f"There is no saved task {name!r} in the store.")


def _download_task(url: str, settings: BaseSettings) -> str:
    parts = urlsplit(url)
    # The query may hold a signature.
    description = f"The task at {strip_credentials(url).partition('?')[0]}"
    try:
        with closing(
            _open_s3(parts, settings)
            if parts.scheme == "s3"
            else open_url(
                url,
                DOWNLOAD_TIMEOUT_SECONDS,
                tls_context=TrustStore.load(settings["LEGACY_CA_FILE"]).tls_context,
            )
        ) as stream:
            return _read_stream(stream, description)
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{description} cannot be read: {error}") from None


def _open_s3(parts: SplitResult, settings: BaseSettings) -> Any:
    # At DEBUG, botocore logs session tokens and the task's own text.
    logging.getLogger("botocore").setLevel(logging.INFO)
    client = boto3.client(
        "s3",
        aws_access_key_id=unquote(parts.username or "") or settings["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=unquote(parts.password or "") or settings["AWS_SECRET_ACCESS_KEY"],
        aws_session_token=settings["AWS_SESSION_TOKEN"],
        endpoint_url=settings["AWS_ENDPOINT_URL"] or None,
        region_name=settings["AWS_REGION_NAME"] or None,
    )
    return client.get_object(Bucket=parts.hostname or "", Key=parts.path[1:])["Body"]
