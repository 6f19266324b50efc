from types import SimpleNamespace

from legacy_crawler.model.hints import MAX_HINTS, add_timeout_hints


def test_timeout_hints_are_appended_redacted_and_deduplicated():
    page = SimpleNamespace(extras={"hints": ["Earlier"]})
    add_timeout_hints(page, ["http://user:secret@example.com/a.js"] * 2)
    assert page.extras["hints"] == [
        "Earlier",
        "resourceTimeout: The page was read without http://<REDACTED>@example.com/a.js",
    ]


def test_timeout_hints_are_limited_in_count_and_length():
    page = SimpleNamespace(extras={})
    add_timeout_hints(page, [f"http://example.com/{index}/{'x' * 9999}" for index in range(99)])
    assert len(page.extras["hints"]) == MAX_HINTS
    assert max(map(len, page.extras["hints"])) < 600


def test_page_without_timeouts_gets_no_hints_field():
    page = SimpleNamespace(extras={})
    add_timeout_hints(page, [])
    assert page.extras == {}
