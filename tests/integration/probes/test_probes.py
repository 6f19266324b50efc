"""A page in the crawler's reused tab must observe the same browser as a fresh Playwright page."""

from playwright.sync_api import sync_playwright

from legacy_crawler.browser.options import VIEWPORT_SIZE
from tests.integration.probes.pages import RESOURCES, build_probe, build_probes
from tests.support.browser import find_browser_path


def run_in_fresh_pages(urls: list[str]) -> list[object]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser_path())
        context = browser.new_context(viewport=VIEWPORT_SIZE)
        results = []
        for url in urls:
            with context.new_page() as page:
                page.goto(url)
                results.append(page.evaluate("runProbe()"))
        return results


def test_probes_in_a_reused_tab_match_fresh_playwright_pages(site, crawl):
    probes = build_probes(other_origin=site(RESOURCES).origin)
    pages = {path.partition("#")[0]: page for path, page in probes.items()}
    probe_site = site({**RESOURCES, **pages, "/history": build_probe("history.length")})
    urls = [probe_site.build_url(path) for path in probes]
    task = {
        "startUrls": [*urls, probe_site.build_url("/history")],
        "pageFunction": "function pageFunction() { return runProbe(); }",
        "clickableElementsSelector": "a",
        # No page reaches the second level, but it makes every page get the shims of simulateClick.
        "crawlingRules": {"levels": [{}, {"simulateClick": True, "followText": "More"}]},
        "injectJQuery": True,
        "maxParallelRequests": 1,
        "maxCrawledPagesPerSlave": 100,
    }

    running_crawl = crawl.start(task)
    expected = dict(zip(probes, run_in_fresh_pages(urls), strict=True))
    result = running_crawl.wait()

    actual = result.results
    assert result.errors == {}
    assert actual.pop("/history") >= 50, "the crawl must use one tab"
    assert {
        path: {"crawl": actual[path], "playwright": value}
        for path, value in expected.items()
        if actual[path] != value
    } == {}
