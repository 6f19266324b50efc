"""The parts of the Python interface that start no process."""

from contextlib import closing

import pytest

from legacy_crawler import InvalidTaskError, Status, UserError, crawl, open_run
from legacy_crawler.store import Store


@pytest.fixture
def run(tmp_path):
    with Store(str(tmp_path)) as store, closing(store.create_run({}, name="nightly")) as created:
        created.set_status(Status.FAILED, "No page could be loaded.")
    return open_run("nightly", store=tmp_path)


def test_open_run_finds_run_in_store_named_by_environment(run, tmp_path, monkeypatch):
    monkeypatch.setenv("LEGACY_STORE", str(tmp_path))
    assert open_run(run.id) == open_run("last") == run
    assert (run.status, run.message) == ("FAILED", "No page could be loaded.")
    assert run.started_at <= run.finished_at


def test_run_repr_omits_store_location(run, tmp_path):
    assert run.id in repr(run)
    assert str(tmp_path) not in repr(run)


def test_open_run_raises_for_unknown_run(run, tmp_path):
    with pytest.raises(UserError, match="no run 'weekly'"):
        open_run("weekly", store=tmp_path)


def test_open_run_does_not_create_missing_store(tmp_path):
    with pytest.raises(UserError, match="no store"):
        open_run("last", store=tmp_path / "missing")
    assert not (tmp_path / "missing").exists()


def test_unknown_view_option_raises_before_iteration(run):
    with pytest.raises(UserError, match="skipFailedPages"):
        run.iterate_items(skip_failed_pages=True)


def test_value_without_json_form_raises_field_error():
    with pytest.raises(InvalidTaskError) as raised:
        crawl({"startUrls": [], "pageFunction": print, "customData": {"ids": {1}}})
    assert [error.field for error in raised.value.field_errors] == ["pageFunction", "customData"]


def test_task_of_wrong_type_or_input_keyword_raises_type_error():
    with pytest.raises(TypeError, match="not list"):
        crawl(["task.json"])
    with pytest.raises(TypeError, match="input="):
        crawl({}, input="task.json")


def test_component_defined_in_main_module_is_rejected():
    pipeline = type("PricePipeline", (), {"__module__": "__main__"})
    with pytest.raises(UserError, match="PricePipeline is defined in __main__"):
        crawl({}, settings={"ITEM_PIPELINES": {pipeline: 100}})
