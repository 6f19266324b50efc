import pytest

from legacy_crawler.feeds import View, iterate_view_rows
from legacy_crawler.feeds.rows import apply_view
from legacy_crawler.model.errors import UserError
from tests.support.stored_runs import build_page_record

URL = "https://shop.test/"
SCRIPT = {"url": f"{URL}a.js", "type": "script", "contexts": ["Rendering"], "status": 200}
STYLE = {"url": f"{URL}a.css", "type": "stylesheet", "contexts": [], "status": 404}


def build_rows(*records, **options):
    return list(apply_view(View.parse(options), records))


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (build_page_record({"a": 1}), [{"url": URL, "a": 1}]),
        (
            build_page_record([{"a": 1}, 2]),
            [{"url": URL, "a": 1}, {"url": URL, "pageFunctionResult": 2}],
        ),
        (build_page_record(None), [{"url": URL, "pageFunctionResult": None}]),
        (
            build_page_record(0, errorInfo="x"),
            [{"url": URL, "pageFunctionResult": 0, "errorInfo": "x"}],
        ),
        (build_page_record([]), []),
        (build_page_record({"url": "own"}), [{"url": "own"}]),
        (build_page_record(None, errorInfo="x"), [{"url": URL, "errorInfo": "x"}]),
        (build_page_record([], errorInfo="x"), [{"url": URL, "errorInfo": "x"}]),
        (build_page_record({"a": 1}, errorInfo="x"), [{"url": URL, "a": 1, "errorInfo": "x"}]),
    ],
)
def test_simplified_spreads_each_kind_of_result(record, expected):
    assert build_rows(record, simplified=1) == expected


def test_hide_url_keeps_url_of_result():
    assert build_rows(build_page_record([{"a": 1}, {"url": "own"}]), simplified=1, hideUrl=1) == [
        {"a": 1},
        {"url": "own"},
    ]


def test_skip_failed_pages_drops_records_with_error_info():
    assert build_rows(
        build_page_record(1), build_page_record(2, errorInfo="x"), skipFailedPages="true"
    ) == [build_page_record(1)]


def test_fields_set_the_order_and_reach_nested_values():
    [row] = build_rows({"a": 1, "b": [{"c": 2}], "d": 3}, fields="d, b/0/c,b/7,missing,a")
    assert list(row.items()) == [("d", 3), ("b/0/c", 2), ("a", 1)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"omit": "a"}, [{"#b": 2}, {"#b": 3}]),
        ({"skipHidden": 1}, [{"a": 1}, {}]),
        ({"skipEmpty": 1, "fields": "a"}, [{"a": 1}]),
        ({"clean": 1}, [{"a": 1}]),
    ],
)
def test_omit_and_skip_options_drop_fields_and_rows(options, expected):
    assert build_rows({"a": 1, "#b": 2}, {"#b": 3}, **options) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ([{"b": 1}, {"id": 2}], [{"id": 0, "b": 1}, {"id": 2}]),
        ([1, None], [{"id": 0, "a": 1}, {"id": 0, "a": None}]),
        ({"b": 1}, [{"id": 0, "b": 1}]),
        ([], [{"id": 0}]),
        ("text", [{"id": 0, "a": "text"}]),
    ],
)
def test_unwind_gives_a_row_per_element(value, expected):
    assert build_rows({"id": 0, "a": value}, unwind="a") == expected


def test_unwind_applies_to_simplified_fields_in_order():
    record = build_page_record({"offers": [{"shop": "A", "sizes": ["S", "M"]}]})
    assert build_rows(record, simplified=1, unwind="offers,sizes", fields="shop,url") == [
        {"shop": "A", "url": URL},
        {"shop": "A", "url": URL},
    ]


def test_selecting_unwound_field_keeps_its_contents():
    options = {"fields": "url,pageFunctionResult", "unwind": "pageFunctionResult"}
    assert build_rows(build_page_record([{"a": 1}]), **options) == [{"url": URL, "a": 1}]


@pytest.mark.parametrize("result", [None, [], [{"a": 1}, {"a": 2}]])
def test_resources_give_one_row_for_each_link(result):
    assert build_rows(
        build_page_record(result, resources=[SCRIPT, STYLE]), simplified=1, unwind="resources"
    ) == [
        {"pageUrl": URL, **SCRIPT},
        {"pageUrl": URL, **STYLE},
    ]


def test_resources_of_a_full_record_overwrite_nothing():
    assert build_rows(build_page_record(1, resources=[SCRIPT]), unwind="resources") == [
        {"pageUrl": URL, "pageType": "StartUrl", "pageFunctionResult": 1, **SCRIPT}
    ]


def test_selecting_url_and_resources_keeps_both_urls():
    options = {"fields": "url,resources", "unwind": "resources"}
    assert build_rows(build_page_record(1, resources=[SCRIPT]), **options) == [
        {"pageUrl": URL, **SCRIPT}
    ]


def test_resources_of_result_take_precedence():
    record = build_page_record({"resources": ["pdf"]}, resources=[SCRIPT])
    assert build_rows(record, simplified=1, unwind="resources") == [
        {"url": URL, "resources": "pdf"}
    ]


def test_flatten_gives_dotted_keys_and_rejects_collisions():
    record = {"a": {"b": {"c": 1}, "d": [2]}, "e": {"f": 3}}
    assert build_rows(record, flatten="a") == [{"a.b.c": 1, "a.d": [2], "e": {"f": 3}}]
    assert build_rows(record, flatten="a", fields="a", omit="a.d") == [{"a.b.c": 1}]
    assert build_rows(record, flatten="a", omit="a") == [{"e": {"f": 3}}]
    with pytest.raises(UserError, match=r"two fields the name 'a\.b'"):
        build_rows({"a": {"b": 1}, "a.b": 2}, flatten="a")


def test_query_applies_last_and_only_null_drops_a_row():
    record = build_page_record([{"n": 0}, {"n": False}, {}])
    assert build_rows(record, simplified=1, query="n") == [0, False]
    with pytest.raises(UserError, match=r"query failed on row 1.*default"):
        build_rows(record, query="length(title)")


def test_paging_counts_records_not_rows(make_run):
    run = make_run(build_page_record([number, number]) for number in range(5))
    view = View.parse({"offset": "1", "limit": "2", "desc": "1"}, simplified=True)
    assert [row["pageFunctionResult"] for row in iterate_view_rows(run, view)] == [3, 3, 2, 2]


def test_option_overrides_default_unless_blank():
    assert not View.parse({"simplified": "0"}, simplified=True).simplified
    assert View.parse({"simplified": ""}, simplified=True).simplified


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"simplifed": "1"}, "try simplified$"),
        ({"clean": "maybe", "limit": "-1"}, "clean=maybe should be 1 or 0; limit=-1 should"),
        ({"fields": 3}, "field names"),
        ({"delimiter": ";;"}, "one character"),
        ({"xmlRow": "a b"}, "XML name"),
        ({"query": "a["}, "is not JMESPath"),
        ({"query": "a[:2].lenght(@)"}, r"calls lenght\(\)"),
        ({"query": "contains(a)"}, "1 arguments instead of 2"),
    ],
)
def test_invalid_option_is_named_in_error(options, message):
    with pytest.raises(UserError, match=message):
        View.parse(options)


ITEMS = [
    {"name": "x"},
    {"url": URL, "type": "product", "resources": None},
    {"pageFunctionResult": [1], "name": "y"},
]


@pytest.mark.parametrize(
    "options",
    [{}, {"simplified": 1}, {"simplified": 1, "hideUrl": 1}, {"unwind": "resources"}, {"clean": 1}],
)
def test_item_that_is_not_a_request_object_is_its_own_row(options):
    assert build_rows(*ITEMS, **options) == ITEMS


def test_view_options_apply_to_items():
    item = {"name": "x", "sizes": ["S", "M"], "price": {"amount": 1}}
    options = {"unwind": "sizes", "flatten": "price", "omit": "name", "skipFailedPages": 1}
    assert build_rows(item, {"errorInfo": "x"}, simplified=1, **options) == [
        {"sizes": "S", "price.amount": 1},
        {"sizes": "M", "price.amount": 1},
    ]
