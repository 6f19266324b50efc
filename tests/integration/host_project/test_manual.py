import re

from tests.support.forks import CHECKOUT

PRODUCTS = "() => location.search ? [{ name: 'Lamp', price: '$9.5' }, { price: '' }] : null"


def test_example_components_of_the_manual_split_and_parse_results(host_crawl, site, tmp_path):
    manual = (CHECKOUT / "docs" / "extending.md").read_text()
    [source] = re.findall(r"```python\n(from scrapy.*?)```", manual, re.DOTALL)
    (tmp_path / "components.py").write_text(source)
    shop = site({"/": "<h1>Shop</h1>"})
    task = {"startUrls": [shop.build_url(), shop.build_url("/?list")], "pageFunction": PRODUCTS}
    result = host_crawl(
        task | {"rendering": "HTML", "maxParallelRequests": 1},
        env={"PYTHONPATH": f"{tmp_path}:{CHECKOUT}"},
        SPIDER_MIDDLEWARES=["components.SplitResultsMiddleware"],
        ITEM_PIPELINES=["components.PricePipeline"],
    )
    [home, product] = result.records
    assert home["url"] == shop.build_url()
    assert product == {"page": shop.build_url("/?list"), "name": "Lamp", "price": 9.5}
