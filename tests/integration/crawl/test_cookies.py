import json


def test_cookies_persist_across_runs_until_task_cookies_change(site, crawl):
    server = site(
        {"/": lambda request: {"headers": {"Set-Cookie": f"run={len(server.get_requests('/'))}"}}}
    )
    task = {"startUrls": [server.build_url()], "cookiesPersistence": "over_crawler_runs"}
    edited_task = task | {"cookies": [{"name": "task", "value": "1", "domain": "127.0.0.1"}]}
    for run_task in (task, task, edited_task):
        assert crawl(run_task).status == 0
    assert [request.cookies for request in server.get_requests("/")] == [
        {},
        {"run": "1"},
        {"task": "1"},
    ]

    inline_result = crawl(json.dumps(task))
    assert inline_result.status != 0
    assert "cookiesPersistence" in inline_result.log


def test_browser_export_cookies_are_sent_and_set_cookie_is_redacted(site, crawl):
    server = site({"/": {"headers": {"Set-Cookie": ["a=x", "b=y"]}}})
    common_fields = {"domain": "127.0.0.1", "hostOnly": True, "path": "/", "storeId": "0", "id": 1}
    cookies = [
        common_fields | {"name": "lax", "value": "1", "sameSite": "unspecified", "session": True},
        common_fields
        | {"name": "persistent", "value": "2", "expirationDate": 4102444800.5, "httpOnly": True},
        common_fields | {"name": "expired", "value": "3", "expirationDate": 1500000000},
        common_fields | {"name": "bad;name", "value": "4"},
    ]
    page_function = (
        "(context) => [document.cookie, context.request.responseHeaders['Set-Cookie'].length]"
    )
    task = {"startUrls": [server.build_url()], "cookies": cookies, "pageFunction": page_function}
    result = crawl(task | {"customHttpHeaders": {"Cookie": "header=5"}})
    assert server.get_requests("/")[0].cookies == {"lax": "1", "persistent": "2", "header": "5"}
    assert result.results["/"] == ["lax=1; a=x; b=y", len("a=x, b=y")]
    assert result.records[0]["responseHeaders"]["Set-Cookie"] == "<REDACTED>"


def test_new_identity_shares_no_storage_or_http_cache_with_previous(site, crawl):
    private_response = {"body": "1", "headers": {"Cache-Control": "private, max-age=600"}}
    server = site({"/a": "A", "/b": "B", "/c": "C", "/me": private_response})
    page_function = """async function () {
        await fetch('/me');
        const state = [localStorage.marker ?? null, (await indexedDB.databases()).length];
        localStorage.marker = 'set';
        await new Promise((resolve) => { indexedDB.open('marker').onsuccess = resolve; });
        return state;
    }"""
    task = {
        "startUrls": [server.build_url(path) for path in ("/a", "/b", "/c")],
        "pageFunction": page_function,
    }
    result = crawl(task | {"maxParallelRequests": 1, "maxCrawledPagesPerSlave": 2})
    assert result.results == {"/a": [None, 0], "/b": ["set", 1], "/c": [None, 0]}
    assert len(server.get_requests("/me")) == 2
