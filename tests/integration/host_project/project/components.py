"""Each component selects its behaviour by the page's path, so that one crawl covers many cases."""

import asyncio
import json
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from scrapy import FormRequest, Request, signals
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest
from scrapy.http import HtmlResponse


def get_name(url):
    return urlsplit(url).path.removeprefix("/")


@dataclass
class Offer:
    price: int


class Component:
    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)


class OutputMiddleware:
    def process_spider_input(self, response):
        if get_name(response.url) == "raise-on-input":
            raise ValueError("bad input")

    async def process_spider_output(self, response, result):
        name = get_name(response.url) if response else None
        async for record in result:
            if name == "raise":
                raise ValueError("bad output")
            if name not in ("drop", "recover"):
                yield record
            for output in self._iterate_extra_output(name, response):
                yield output

    def _iterate_extra_output(self, name, response):
        if name == "split":
            yield {"url": response.url, "part": "slow"}
            yield Offer(12)
        elif name == "raise-late":
            raise ValueError("late")
        elif name == "recover":
            raise LookupError
        elif name == "follow":
            yield response.follow("/queued#fragment", meta={"label": "queued"})
            yield response.follow("/queued")
            yield response.follow("/vetoed")
            yield FormRequest(response.urljoin("/posted"), formdata={"q": "lamp"})
        elif name == "unserializable":
            yield response.follow("/never", meta={"lock": threading.Lock()})
        elif name == "close":
            raise CloseSpider("enough")


class RecoveryMiddleware:
    def process_spider_exception(self, response, exception):
        return (
            [{"url": response.url, "recovered": True}] if type(exception) is LookupError else None
        )


class ResponseReader:
    async def process_spider_output(self, response, result):
        async for record in result:
            record["response"] = response and {
                "status": response.status,
                "url": response.url,
                "shop": response.headers["X-Shop"].decode(),
                "css": response.css("h1::text").get(),
                "xpath": response.xpath("//h1/text()").get(),
                "has_text": "<h1>" in response.text,
            }
            yield record


class RequestMiddleware(Component):
    def process_request(self, request):
        match get_name(request.url):
            case "headers" | "redirect":
                request.headers["X-Token"] = "abc"
                request.headers["User-Agent"] = "PageBot/2"
                request.cookies = {"flavour": "mint"}
                request.meta["cookiejar"] = 1
            case "proxied":
                request.meta["proxy"] = self.crawler.settings["TEST_PROXY"]
            case "bad-proxy":
                request.meta["proxy"] = "gopher://secret@proxy"
            case "supplied":
                body = "<h1>Café</h1><a href='/linked'>Link</a>"
                return HtmlResponse(request.url, body=body, encoding="latin-1")
            case "ignored":
                raise IgnoreRequest
            case "raise":
                raise ValueError("bad request")
            case "replaced":
                return request.replace(url=request.url.replace("replaced", "replacement"))
            case "swapped":
                return Request(request.url.replace("swapped", "unrelated"))
            case "banned":
                raise CloseSpider("banned", error=True)
            case "loop":
                return request.copy()
        return None

    def process_response(self, request, response):
        if get_name(request.url) == "ignored-response":
            raise IgnoreRequest
        if "Captcha" in response.text:
            return get_retry_request(request, spider=self.crawler.spider) or response
        return response

    def process_exception(self, request, exception):
        if get_name(request.url) == "fallback":
            return HtmlResponse(request.url, body=b"<h1>Fallback</h1>")
        return None


class EditingPipeline:
    async def process_item(self, item):
        if isinstance(item, Offer):
            return item
        if item.get("part") == "slow":
            await asyncio.sleep(0.3)
        if get_name(item["url"]) == "drop-item":
            raise DropItem("unwanted")
        if get_name(item["url"]) == "fail-item":
            item["responseHeaders"].clear()
            raise ValueError("broken")
        return item | {"edited": True}


class UnavailablePipeline:
    def open_spider(self):
        raise ConnectionError("no database")


class StuckPipeline:
    async def process_item(self, item):
        await asyncio.Event().wait()


class SlowStartMiddleware(Component):
    async def process_start(self, start):
        await asyncio.sleep(2)
        yield Request(self.crawler.settings["TEST_LATE_URL"])


class StartItemMiddleware:
    async def process_start(self, start):
        yield {"name": "No page has this item"}


class FileUrlPipeline:
    def process_item(self, item):
        return item | item["pageFunctionResult"]


class StartupExtension(Component):
    """Downloads a list of pages when the spider opens, and queues them."""

    def __init__(self, crawler):
        super().__init__(crawler)
        crawler.signals.connect(self._queue_pages, signals.spider_opened)

    async def _queue_pages(self):
        engine = self.crawler.engine
        response = await engine.download_async(Request(self.crawler.settings["TEST_LIST_URL"]))
        for path in response.json():
            engine.crawl(response.follow(path))


class SignalRecorder(Component):
    """Writes what it has observed to the file that TEST_REPORT names."""

    def __init__(self, crawler):
        super().__init__(crawler)
        self._signals = []
        crawler.signals.connect(self._record_slot, signals.feed_slot_closed)
        crawler.signals.connect(self._record_exporter, signals.feed_exporter_closed)
        crawler.signals.connect(self._write_report, signals.engine_stopped)

    def _record_slot(self, slot):
        self._signals.append(f"slot with {slot.itemcount} items")

    def _record_exporter(self):
        self._signals.append("exporter")

    def _write_report(self):
        report = {"signals": self._signals, "stats": self.crawler.stats.get_stats()}
        Path(self.crawler.settings["TEST_REPORT"]).write_text(json.dumps(report, default=str))
