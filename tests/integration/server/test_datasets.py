"""Results through the API."""

import csv
import io
from contextlib import closing

import openpyxl
import pytest

from legacy_crawler.feeds import View, stream_view
from tests.support.stored_runs import build_page_record

RECORDS = [
    *(build_page_record({"n": n, "tags": ["a", "b"]}, f"https://shop.test/{n}") for n in range(24)),
    build_page_record(None, "https://shop.test/broken", errorInfo="It did not load"),
]


@pytest.fixture(scope="module")
def run_id(server):
    return server.create_stored_run(RECORDS)


@pytest.fixture
def dataset(client, run_id):
    return client.dataset(run_id)


def test_dataset_has_id_and_records_of_its_run(client, dataset, run_id):
    assert (dataset.get().id, dataset.get().item_count) == (run_id, 25)
    assert client.run(run_id).dataset().get().id == run_id
    assert client.run(run_id).dataset().list_items().items == RECORDS
    assert client.dataset("missing").get() is None


def test_items_honor_offset_limit_and_desc(dataset):
    last_page = dataset.list_items(offset=20, limit=10)
    assert (
        last_page.total,
        last_page.offset,
        last_page.limit,
        last_page.count,
        last_page.desc,
    ) == (25, 20, 10, 5, False)
    assert last_page.items == RECORDS[20:]
    assert dataset.list_items(desc=True, offset=1, limit=2).items == [RECORDS[23], RECORDS[22]]
    assert dataset.list_items(offset=99).items == []
    assert dataset.list_items(limit=0).items == RECORDS
    assert list(dataset.iterate_items(chunk_size=7)) == RECORDS


def test_items_honor_view_options(server, dataset, run_id):
    unwound = dataset.list_items(limit=1, unwind=["pageFunctionResult"], omit=["type", "tags"])
    assert unwound.items == [{"url": "https://shop.test/0", "n": 0}]
    path = f"/v2/datasets/{run_id}/items?simplified=1&skipFailedPages=1&query=n"
    assert server.get(path).json == list(range(24))


@pytest.mark.parametrize("format_name", ["json", "jsonl", "csv", "html", "xml"])
def test_downloaded_items_equal_feed_in_same_format(server, dataset, run_id, format_name):
    with server.open_store() as store, closing(store.open_run(run_id)) as run:
        expected = b"".join(stream_view(run, format_name, View()))
    assert dataset.get_items_as_bytes(item_format=format_name) == expected


def test_xlsx_rss_and_csv_downloads_contain_records(server, dataset, run_id):
    sheet = openpyxl.load_workbook(io.BytesIO(dataset.get_items_as_bytes(item_format="xlsx")))
    assert sheet.active.max_row == 26
    assert dataset.get_items_as_bytes(item_format="rss").count(b"<item>") == 25
    with dataset.stream_items(item_format="csv", delimiter=";", bom=False) as response:
        rows = list(csv.DictReader(io.StringIO(response.read().decode()), delimiter=";"))
    assert rows[3]["pageFunctionResult/n"] == "3"
    headers = server.get(f"/v2/datasets/{run_id}/items?format=csv&attachment=1").headers
    assert headers["Content-Disposition"] == f'attachment; filename="dataset_{run_id}.csv"'
    assert headers["Content-Type"].startswith("text/csv")


@pytest.mark.parametrize(
    "query", ["format=pdf", "limit=-1", "desc=maybe", "query=abs(url)", "outputFields=a"]
)
def test_invalid_option_returns_400_before_streaming(server, run_id, query):
    assert server.get(f"/v2/datasets/{run_id}/items?{query}").status_and_error_type == (
        400,
        "invalid-parameter",
    )


def test_csv_pages_share_columns_and_only_downloads_escape_formulas(server, client):
    results = [{"a": "=1+1"}, {"b": "x"}]
    run_id = server.create_stored_run([{"n": 1} | result for result in results])
    dataset = client.dataset(run_id)
    pages = [
        dataset.get_items_as_bytes(
            item_format="csv", offset=offset, limit=1, skip_header_row=bool(offset), bom=False
        )
        for offset in range(2)
    ]
    assert b"".join(pages) == b"n,a,b\r\n1,=1+1,\r\n1,,x\r\n"
    path = f"/v2/datasets/{run_id}/items?format=csv"
    assert b"'=1+1" in server.get(f"{path}&attachment=1").body
    assert b"'=1+1" in server.get(f"{path}&escapeFormulas=1").body
    assert b"'=1+1" in server.request("GET", path, Sec_Fetch_Dest="document").body
