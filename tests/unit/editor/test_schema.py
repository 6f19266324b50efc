"""The JSON Schema and the TypeScript declarations."""

import json
import re
import tomllib

import pyjson5
import pytest
from jsonschema import Draft202012Validator

from legacy_crawler.editor.task_schema import build_task_schema
from legacy_crawler.model.request import Page, Request
from tests.support.forks import CHECKOUT

EDITOR_DIRECTORY = CHECKOUT / "legacy_crawler/editor"
MINIMAL_TASK = {"startUrls": ["http://shop.test/"]}


@pytest.fixture(scope="module")
def find_error_paths():
    schema = build_task_schema()
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    return lambda task: [error.json_path for error in validator.iter_errors(task)]


def test_committed_schema_is_current():
    committed_schema = json.loads((EDITOR_DIRECTORY / "task.schema.json").read_text())
    assert committed_schema == build_task_schema(), "Run: scrapy schema legacy_crawler/editor"


def test_examples_and_conformance_tasks_are_valid(find_error_paths):
    tasks = {
        path.name: pyjson5.loads(path.read_text()) for path in CHECKOUT.glob("examples/*.json")
    }
    for path in CHECKOUT.glob("tests/conformance/cases/*.toml"):
        if "rejected" not in (case := tomllib.loads(path.read_text())):
            tasks[path.name] = json.loads(json.dumps(case["task"]).replace('"{{null}}"', "null"))
    assert len(tasks) > 50
    assert {name: paths for name, task in tasks.items() if (paths := find_error_paths(task))} == {}


def test_short_forms_are_valid(find_error_paths):
    task = {
        "startUrls": {"file": "urls.txt", "key": "LIST"},
        "crawlPurls": {"PRODUCT": "http://shop.test/[.+]"},
        "maxCrawledPages": "10",
        "loadCss": "false",
        "maxCrawlDepth": None,
        "rendering": "auto",
        "workers": [{"file": "worker.js"}, "export default {}"],
        "crawlingRules": {
            "levels": [{"followText": "a; b", "urlTransformation": {"file": "t.js"}}]
        },
    }
    assert find_error_paths(task) == []


@pytest.mark.parametrize(
    "invalid_fields",
    [
        {"startUrls": None},
        {"maxParallelRequests": 0},
        {"maxCrawledPages": "many"},
        {"rendering": "FAST"},
        {"pageFunction": {"path": "page.js"}},
        {"crawlingRules": {"levels": [{"folowText": "Next"}]}},
    ],
)
def test_invalid_field_fails_validation(find_error_paths, invalid_fields):
    assert find_error_paths(MINIMAL_TASK | invalid_fields) == [
        f"$.{name}" for name in invalid_fields
    ]


def test_declarations_have_every_request_object_field():
    declared = re.findall(r"(\w+)\??: ", (EDITOR_DIRECTORY / "legacy-crawler.d.ts").read_text())
    record = Page(
        Request("http://shop.test/", "key", "StartUrl", "now"), errors=["x"]
    ).build_record()
    assert record.keys() - declared == set()
