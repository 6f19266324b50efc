import scrapy

from legacy_crawler.spiders.legacy import LegacySpider


class PlainSpider(scrapy.Spider):
    name = "plain"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"url": response.url, "html": response.text}


class CatalogSpider(LegacySpider):
    name = "catalog"
    custom_settings = {"USER_AGENT": "CatalogBot/1", "DEPTH_LIMIT": 1}  # noqa: RUF012

    def parse(self, response):
        for name in response.css("li::text").getall():
            yield {"name": name}
        yield response.follow(
            "/detail",
            self.parse_detail,
            headers={"X-Source": "catalog"},
            meta={"section": "lamps"},
            cb_kwargs={"rank": 1},
        )
        yield response.follow("/unreachable", errback=self.handle_error)

    def parse_detail(self, response, rank):
        yield {"title": response.xpath("//h1/text()").get(), "rank": rank, **_get_section(response)}
        yield response.follow("/too-deep")

    def handle_error(self, failure):
        yield {"failed": failure.request.url}


class ApiSpider(LegacySpider):
    name = "api"
    category = "default"
    user_agent = "ApiBot/1"

    def parse(self, response):
        yield {"price": response.css("b::text").get(), "category": self.category}
        yield from response.follow_all(css="a", callback=self.parse_json)
        for page in (b"1", b"2"):
            yield response.follow("/api", self.parse_json, method="POST", body=page)

    def parse_json(self, response):
        yield response.json() | {"type": response.headers["Content-Type"]}


class SpiderWithStartUrls(LegacySpider):
    name = "with_start_urls"
    start_urls = ("http://127.0.0.1/",)


def _get_section(response):
    return {"section": response.meta["section"]}
