from examples import shop
from examples.demo import copy_task


def test_search_index_example_indexes_every_shop_page(crawl, tmp_path):
    with shop.serve_shop() as origin:
        result = crawl(copy_task("search_index.json", origin, tmp_path))
    documents = result.results.values()

    def search_documents(term):
        matches = [document for document in documents if term in document["terms"]]
        return sorted(matches, key=lambda document: (-document["terms"][term], document["title"]))

    assert len(documents) == len(shop.PRODUCTS) + len(shop.ARTICLES)
    assert [(match["title"], match["inStock"]) for match in search_documents("oak")[1:]] == [
        ("Oak Bird Box", False),
        ("Oak Board", True),
        ("Oak Bookend", False),
    ]
    assert [match["title"] for match in search_documents("oil")] == ["Caring for oak"]
    assert search_documents("stock") == []
    assert f"Indexed {len(documents)} pages." in result.log
