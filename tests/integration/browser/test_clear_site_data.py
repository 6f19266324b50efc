"""`Clear-Site-Data` deletes Chromium's proxy credentials along with a site's cookies."""

import pytest

from legacy_crawler.net.socket_owner import is_lookup_supported

CLEARING_HEADERS = {"Clear-Site-Data": '"cookies"'}
SCRIPT = "<script src=/script.js></script>"
PAGE_FUNCTION = """async () => {
    if (location.pathname === "/fetch") await fetch("/document");
    const socket = new WebSocket(`wss://${location.host}/socket?${location.pathname}`);
    await new Promise((resolve) => { socket.onclose = resolve; });
    return [window.isRendered, (await fetch("/script.js", { cache: "no-store" })).status];
}"""


@pytest.fixture
def server(site):
    script = {"body": "isRendered = true", "headers": {"Content-Type": "text/javascript"}}
    document = {"body": SCRIPT, "headers": CLEARING_HEADERS}
    pages = {"/document": document, "/fetch": SCRIPT, "/plain": SCRIPT, "/script.js": script}
    return site(pages, tls=True)


def build_task(server):
    return {
        "startUrls": [server.build_url(path) for path in ("/document", "/fetch", "/plain")],
        "pageFunction": PAGE_FUNCTION,
        "disableWebSecurity": True,
        "maxParallelRequests": 1,
        "maxPageRetryCount": 0,
    }


@pytest.mark.skipif(not is_lookup_supported(), reason="the system has no sock_diag")
def test_pages_load_completely_after_clear_site_data(server, crawl):
    result = crawl(build_task(server))
    assert result.errors == {}
    assert result.results == {path: [True, 200] for path in ("/document", "/fetch", "/plain")}
    assert all(server.get_requests(f"/socket?{path}") for path in result.results)


def test_browser_that_needs_credentials_regains_them_or_fails_page(server, crawl):
    env = {"SCRAPY_SETTINGS_MODULE": f"{__package__}.settings_without_sock_diag"}
    result = crawl(build_task(server), env=env)
    assert list(result.errors) == ["/fetch"]
    assert "Clear-Site-Data" in result.errors["/fetch"]
    for path in ("/document", "/plain"):
        assert result.results[path] == [True, 200]
        assert server.get_requests(f"/socket?{path}")
