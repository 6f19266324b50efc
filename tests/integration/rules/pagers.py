"""Pages with several page states, and helpers that read their records."""

from collections import defaultdict

from tests.support.crawling import CrawlResult, get_path

READ_ITEMS = """function pageFunction(context) {
  return [...document.querySelectorAll("li")].filter((item) => item.checkVisibility())
    .map((item) => item.textContent).join();
}"""
NEXT = "<button id=next>Next</button>"


def build_pager(script: str, controls: str = NEXT, last: int = 3) -> str:
    """A list that shows its page's number. The script has `page`, `last`, `show` and `advance`."""
    return f"""<!doctype html><div id=app><ul id=list><li>1</li></ul>{controls}</div><script>
      let page = 1;
      const last = {last};
      const show = (number) => (list.innerHTML = `<li>${{(page = +number)}}</li>`);
      const advance = () => show(Math.min(page + 1, last));
      {script}
    </script>"""


def build_click_task(urls: list[str], level: dict, **fields: object) -> dict:
    levels = [{"simulateClick": True, "useForNextLevels": True} | level]
    return {
        "startUrls": urls,
        "pageFunction": READ_ITEMS,
        "crawlingRules": {"levels": levels},
        # Bounds the crawl if a click path does not end.
        "maxCrawledPages": 200,
    } | fields


def group_results_by_path(result: CrawlResult) -> dict[str, list[str]]:
    """The results of each path's page states, in order."""
    assert result.status == 0
    assert result.errors == {}
    assert len({record["uniqueKey"] for record in result.records}) == len(result.records)
    results = defaultdict(list)
    for record in result.records:
        results[get_path(record["url"])].append(record["pageFunctionResult"])
    return dict(results)


def list_page_numbers(last: int) -> list[str]:
    return [str(number) for number in range(1, last + 1)]
