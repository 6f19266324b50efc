"""Plain Scrapy with parsel, without rendering. Arguments: JOB.json OUT.jsonl

It cannot run the task's JavaScript, so it has the same extraction in Python.
"""

import json
import re
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import AsyncCrawlerProcess

job = json.loads(Path(sys.argv[1]).read_text())
link_pattern = re.compile(job["task"]["linkPattern"])


def extract_result(response):
    if "/library/" in response.url:
        return response.css("head > title::text").get()
    return {
        "title": response.css("h1::text").get(),
        "price": int(response.css("#price::text").get(0)),
        "specs": len(response.css("#specs tr")),
    }


class Peer(scrapy.Spider):
    name = "peer"

    async def start(self):
        yield scrapy.Request(job["start"])

    def parse(self, response):
        yield {"url": response.url, "pageFunctionResult": extract_result(response)}
        links = response.css(job["task"]["clickableElementsSelector"]).xpath("@href").getall()
        urls = map(response.urljoin, {link.partition("#")[0] for link in links})
        yield from map(scrapy.Request, filter(link_pattern.match, urls))


process = AsyncCrawlerProcess(
    {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "FEEDS": {sys.argv[2]: {"format": "jsonlines"}},
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(Peer)
process.start()
