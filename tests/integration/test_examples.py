"""The tasks in examples/ return the expected results from the example shop."""

import pytest

from examples import shop
from examples.demo import copy_task


@pytest.fixture
def run_example(crawl, tmp_path):
    with shop.serve_shop() as origin:

        def crawl_example(name):
            crawled = crawl(copy_task(name, origin, tmp_path))
            assert crawled.status == 0
            return crawled

        yield crawl_example


def test_products_example_returns_every_product_with_its_price(run_example):
    crawled = run_example("products.json")

    assert crawled.errors == {}
    assert crawled.results == {
        f"/product/{number}": {
            "name": product.name,
            "category": product.category,
            "price": product.price,
            "inStock": product.in_stock,
        }
        for number, product in shop.PRODUCTS.items()
    }


def test_login_example_crawls_authenticated_pages(run_example):
    assert run_example("login.json").results == {
        "/members/orders/1001": {"order": "Order 1001", "products": ["Oak Board", "Linen Apron"]},
        "/members/orders/1002": {"order": "Order 1002", "products": ["Brass Lamp"]},
    }


def test_reviews_example_returns_all_pages_in_one_record(run_example):
    assert run_example("reviews.json").results == {"/reviews": shop.REVIEWS}


def test_pager_example_writes_one_record_per_page_state(run_example):
    records = run_example("pager.json").records

    assert [record["depth"] for record in records] == [0, 1, 2]
    assert [review for record in records for review in record["pageFunctionResult"]] == shop.REVIEWS


def test_search_example_sends_one_post_request_per_query(run_example):
    records = run_example("search.json").records

    assert {record["label"]: record["pageFunctionResult"] for record in records} == {
        query: [{"query": query, "name": name} for name in names]
        for query, names in {
            "oak": ["Oak Board", "Oak Bird Box", "Oak Bookend"],
            "linen": ["Linen Apron", "Linen Notebook"],
        }.items()
    }
