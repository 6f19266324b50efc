"""The JSON Schema of a task: the model's, widened to the short forms that the parser accepts."""

from typing import Any

from legacy_crawler.model.task import IGNORED_FIELDS, Task

type Schema = dict[str, Any]

ANNOTATIONS = ("description", "default")
FUNCTIONS = ("pageFunction", "interceptRequest", "urlTransformation")
ENTRY_LISTS = ("startUrls", "crawlPurls", "customHttpHeaders")

STRING: Schema = {"type": "string"}
FILE: Schema = {"$ref": "#/$defs/File"}
UNSET: Schema = {"$ref": "#/$defs/Unset"}
STRING_PATTERNS = {
    "integer": r"^\s*\d+\s*$",
    "number": r"^\s*\d+(\.\d+)?\s*$",
    "boolean": "^([Tt]rue|TRUE|[Ff]alse|FALSE|[01])$",
}
DEFINITIONS: dict[str, Schema] = {
    "File": {
        "type": "object",
        "properties": {"file": {"type": "string", "description": "Relative to the task's file."}},
        "required": ["file"],
    },
    "Unset": {"description": "The default.", "type": ["null", "string"], "pattern": r"^\s*$"},
}


def build_task_schema() -> Schema:
    schema = Task.model_json_schema()
    definitions = schema["$defs"]
    for model in (schema, *definitions.values()):
        required = model.get("required", ())
        model["properties"] = {
            name: _widen_field_schema(name, field, is_required=name in required)
            for name, field in model["properties"].items()
        }
    for entry in ("StartUrl", "CrawlPurl"):
        definitions[entry]["properties"] |= DEFINITIONS["File"]["properties"]
    # Cookie exporters differ in how they write these fields.
    definitions["UserCookie"]["properties"] |= {
        "expires": {"type": ["number", "string", "null"], "description": "Seconds, or a date."},
        "sameSite": {"type": ["string", "null"], "examples": ["Strict", "Lax", "None"]},
        "partitionKey": {"type": ["object", "string", "null"]},
    }
    del definitions["PartitionKey"]
    schema["properties"] |= {name: {"description": "Ignored."} for name in IGNORED_FIELDS}
    definitions |= DEFINITIONS
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _widen_field_schema(name: str, field: Schema, *, is_required: bool) -> Schema:
    annotations = {key: field[key] for key in ANNOTATIONS if field.get(key) is not None}
    strict_schema = next(
        {key: value for key, value in option.items() if key not in (*ANNOTATIONS, "title")}
        for option in field.get("anyOf", [field])
    )
    if not strict_schema:
        return annotations
    return annotations | {
        "anyOf": _list_accepted_forms(name, strict_schema) + ([] if is_required else [UNSET])
    }


def _list_accepted_forms(name: str, strict_schema: Schema) -> list[Schema]:
    kind = strict_schema.get("type", "")
    if name in FUNCTIONS:
        return [strict_schema, FILE]
    if name == "workers":
        return [strict_schema | {"items": {"anyOf": [STRING, FILE]}}, STRING, FILE]
    if name in ENTRY_LISTS:
        entry = strict_schema["items"]
        single_entry = entry | {
            "anyOf": [{"required": [k]} for k in ("value", "file", "requestsFromUrl")]
        }
        by_key = {"type": "object", "additionalProperties": {"type": ["string", "number"]}}
        return [strict_schema | {"items": {"anyOf": [entry, STRING]}}, single_entry, by_key, STRING]
    if "enum" in strict_schema:
        return [
            strict_schema,
            STRING | {"pattern": _build_case_insensitive_pattern(strict_schema["enum"])},
        ]
    if kind in STRING_PATTERNS:
        numeric_booleans = [{"enum": [0, 1]}] if kind == "boolean" else []
        return [strict_schema, STRING | {"pattern": STRING_PATTERNS[kind]}, *numeric_booleans]
    if kind == "string":
        return [strict_schema, {"type": "number"}]
    return [strict_schema, STRING] if strict_schema.get("items") == STRING else [strict_schema]


def _build_case_insensitive_pattern(values: list[str]) -> str:
    """A schema's patterns take no flags."""
    patterns = (
        "".join(f"[{c}{c.lower()}]" if c.isalpha() else c for c in value) for value in values
    )
    return rf"^\s*({'|'.join(patterns)})\s*$"
