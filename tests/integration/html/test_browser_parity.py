"""On pages without scripts, `rendering: "HTML"` gives the same results as a browser."""

import json

import pytest

LINKS_HTML = """<title>Links</title><link rel=next href=two><img src="i/a.png">
<a id=relative href="../b/c?x=1#y">one</a> <a id=empty href="">two</a> <a id=bare>three</a>
<a id=broken href="http://[">four</a> <form action=send><button formaction=other></button></form>
<form id=here></form> <p onclick="document.location='/x'"><input type=checkbox></p>"""

DOCUMENT_PROBES = {
    "hrefs": "[...document.querySelectorAll('a')].map((a) => a.href)",
    "parts": "['pathname', 'search', 'hash', 'host'].map((part) => $('#relative')[0][part])",
    "as text": "`${document.links[0]}`",
    "sources": "[document.images[0].src, $('link')[0].href, $('img').prop('src')]",
    "actions": "[document.forms[0].action, $('button')[0].formAction, $('#here')[0].action]",
    "urls": "[document.URL, document.baseURI, document.body.baseURI, document.domain]",
    "created link": "$('<a href=created>')[0].href",
    "changed link": "Object.assign($('<a href=created>')[0], {search: 'q=1'}).href",
    "parsed link": "new DOMParser().parseFromString('<a href=/p>', 'text/html').links[0].href",
    "request": "new Request('api').url",
    "markup": "document.documentElement.outerHTML",
    "location": "[document.location.href, window.document.location.pathname, `${location}`]",
    "location in text": "$('p').attr('onclick').split('document.location=')",
    "identity": """[document === document.body.ownerDocument, $('html').parent()[0] === document,
        document.defaultView === window, document.location === location, window.top === self]""",
    "as argument": """[document.evaluate('count(//a)', document).numberValue,
        document.createTreeWalker(document).nextNode().nodeName, $.contains(document, $('p')[0])]""",
    "types": "[document instanceof Document, document.body instanceof window.HTMLBodyElement]",
    "metadata": "[document.characterSet, document.contentType, document.compatMode]",
    "undefined name": "misspelt",
    "probed name": "[typeof absent, 'absent' in window, 'fetch' in window]",
    "implicit global": "(shared = 1, [shared, window.shared])",
    "checkbox": "($('input')[0].click(), $('input')[0].checked)",
    "navigator": "[navigator.userAgent, navigator.javaEnabled()]",
    "history": "(history.pushState(1, '', '?pushed'), [location.search, document.URL])",
}

NETWORK_PROBES = {
    "ajax": "$.getJSON('echo?a=1')",
    "post": "$.post('echo', {b: 'é'}, null, 'json')",
    "header": "fetch('echo', {method: 'PUT', headers: {'X-Own': '1'}, body: 'x'}).then(parseJson)",
    "redirect": "fetch('/moved').then((r) => [r.url, r.redirected, r.status])",
    "missing": "fetch('/missing').then((r) => [r.ok, r.status, r.headers.get('content-type')])",
    "synchronous": "$.ajax({url: 'echo', async: false}).responseText",
    "bytes": "fetch('/bytes').then((r) => r.bytes()).then((bytes) => [...bytes])",
    "written cookie": "(document.cookie = 'own=1; path=/', fetch('echo').then(parseJson))",
    "received cookie": "fetch('/login').then(() => document.cookie)",
    "removed cookie": "(document.cookie = 'own=; path=/; max-age=0', fetch('echo').then(parseJson))",
    "no credentials": "fetch('echo', {credentials: 'omit'}).then(parseJson)",
    "cross-origin": "fetch(context.customData + '/closed').then(parseJson)",
    "cors": "fetch(context.customData + '/open').then(parseJson)",
    "data": "$.get('data:text/plain,inline')",
}


def build_probe_function(probes):
    """Return a page function that gives each expression's value, or the name of its error."""
    steps = "".join(
        f"try {{ values[{json.dumps(name)}] = await ({code}); }}"
        f"catch (error) {{ values[{json.dumps(name)}] = error.name; }}\n"
        for name, code in probes.items()
    )
    return f"""async function (context) {{
        const $ = context.jQuery, parseJson = (response) => response.json(), values = {{}};
        {steps} return values;
    }}"""


def echo_request(request):
    headers = {
        name: request.headers[name] for name in ("Content-Type", "X-Own", "Referer", "Origin")
    }
    body = json.dumps([request.method, request.path, request.body, request.cookies, headers])
    return {"body": body, "headers": {"Content-Type": "application/json"}}


@pytest.fixture
def crawl_in_both_modes(crawl):
    def crawl_and_compare(task):
        browser_result, html_result = (
            crawl(task | {"rendering": mode}) for mode in ("BROWSER", "HTML")
        )
        assert browser_result.errors == html_result.errors == {}
        assert html_result.results == browser_result.results
        return html_result.results

    return crawl_and_compare


def test_document_and_url_properties_match_browser(site, crawl_in_both_modes):
    server = site({"/a/page": LINKS_HTML, "/based": f'<base href="/deep/er/">{LINKS_HTML}'})
    start_urls = [server.build_url("/a/page"), server.build_url("/based")]

    results = crawl_in_both_modes(
        {"startUrls": start_urls, "pageFunction": build_probe_function(DOCUMENT_PROBES)}
    )

    assert results["/a/page"]["hrefs"][0] == server.build_url("/b/c?x=1#y")
    assert results["/based"]["hrefs"][0] == server.build_url("/deep/b/c?x=1#y")
    assert results["/based"]["location in text"] == ["", "'/x'"]
    assert results["/based"]["undefined name"] == "ReferenceError"


def test_requests_and_cookies_match_browser(site, crawl_in_both_modes):
    cors_response = {"body": "2", "headers": {"Access-Control-Allow-Origin": "*"}}
    other_server = site({"/closed": "1", "/open": cors_response})
    server = site(
        {
            "/a/page": {
                "body": LINKS_HTML,
                "headers": {"Set-Cookie": "hidden=1; Path=/; HttpOnly"},
            },
            "/a/echo": echo_request,
            "/moved": {"status": 302, "headers": {"Location": "/a/echo"}},
            "/login": {"headers": {"Set-Cookie": "session=2; Path=/"}},
            "/bytes": bytes([0, 200, 255]),
        }
    )
    task = {"startUrls": [server.build_url("/a/page")], "customData": other_server.origin}

    probe_results = crawl_in_both_modes(
        task | {"pageFunction": build_probe_function(NETWORK_PROBES)}
    )["/a/page"]

    assert probe_results["written cookie"][3] == {"hidden": "1", "own": "1"}
    assert (probe_results["cross-origin"], probe_results["cors"]) == ("TypeError", 2)


def test_links_and_forms_are_encoded_in_page_charset_as_in_browser(site, crawl_in_both_modes):
    def build_page(charset, word):
        body = f"""<a href="/link/{word}?q={word}">link</a>
            <form action=/get><input name=q value="{word} &#128512;">
            <input type=checkbox name=ticked><button></button></form>
            <form action=/post/{charset} method=post><input name=q value={word}><button></button>
            </form><form action=/invalid><input name=q required><button></button></form>"""
        headers = {"Content-Type": f"text/html; charset={charset}"}
        return {"body": body.encode(charset), "headers": headers}

    words = {"iso-8859-1": "crème", "shift_jis": "日本語", "windows-1251": "да", "euc-kr": "한글"}
    server = site({f"/{charset}": build_page(charset, word) for charset, word in words.items()})

    results = crawl_in_both_modes(
        {
            "startUrls": [server.build_url(path) for path in server.pages],
            "crawlPurls": [server.build_url("/[.*]")],
            "clickableElementsSelector": "a, button, input",
            "pageFunction": "function (context) { return [document.characterSet, context.request.postData] }",
        }
    )

    assert results["/post/shift_jis"][1] == "q=%93%FA%96%7B%8C%EA"
    assert "/link/cr%C3%A8me?q=cr%E8me" in results
    assert "/invalid?q=" in results
    assert len(results) == 4 * len(words) + 1
