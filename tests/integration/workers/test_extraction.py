"""The built-in extraction, its selectors and `innerText`."""

import pytest

EXPECTED_TEXT_BY_HTML = {
    "<div>hello</div><span>world</span>": "hello\nworld",
    "<div>hello<span>world</span></div>": "helloworld",
    "<span>hello</span><span>world</span>": "helloworld",
    '<span style="display:block">a</span><span hidden>b</span><p style="display:inline">c': "ab\nc",
    "one<br>two<br><br>three": "one\ntwo\n\nthree",
    "<p> a \n <b> b </b> </p><script>no</script><style>no</style><p>c": "a b\nc",
    "<ul><li>a<li>b</ul><table><tr><td>c<td>d</table>": "a\nb\nc\nd",
    "<form><input name=firstChild><input name=nextSibling>in</form>out": "in\nout",
    "<p>code</p><pre>if a:\n    b</pre>": "code\nif a:\n    b",
}
ARTICLE = """<html lang=fi><title>Site | Kettle</title><meta name=keywords content="tea, copper">
<nav><a href=other#top>Other</a> <a href="mailto:a@example.com">Mail</a></nav>
<main><h1>Copper <i>Kettle</i></h1><p>Boils.<span class=price>12 €</span></main><p>Footer"""
PRICE_WORKER = """export default {
    async html(page, context, next) {
        const readPrice = () => page.window.document.querySelector(".price")?.innerText;
        const before = readPrice();
        const result = await next(page);
        return { ...result, customFields: { before, after: readPrice() ?? null } };
    },
};"""


def test_inner_text_depends_on_tags_not_styles(site, crawl_with_workers):
    server = site({f"/{number}": markup for number, markup in enumerate(EXPECTED_TEXT_BY_HTML)})

    results = crawl_with_workers(server).results

    assert [results[path]["content"] for path in server.pages] == list(
        EXPECTED_TEXT_BY_HTML.values()
    )


def test_selectors_filter_result_and_links_are_collected_before_cleanup(site, crawl_with_workers):
    server = site({"/a/kettle": ARTICLE})
    selectors = {"contentSelector": "main", "titleSelector": "h1", "cleanupSelector": ".price, nav"}

    results = crawl_with_workers(
        server, PRICE_WORKER, crawlPurls=[server.build_url("/[.*]")], **selectors
    ).results

    assert list(results) == ["/a/kettle", "/a/other"]
    assert results["/a/kettle"] == {
        "status": "ok",
        "url": server.build_url("/a/kettle"),
        "title": "Copper Kettle",
        "content": "Copper Kettle\nBoils.",
        "language": "fi",
        "tags": ["tea", "copper"],
        "links": [server.build_url("/a/other#top")],
        "customFields": {"before": "12 €", "after": None},
    }


@pytest.mark.parametrize("rendering", ["BROWSER", "AUTO"])
def test_workers_receive_rendered_dom(site, crawl_with_workers, rendering):
    script = "document.body.innerHTML = '<p class=price>Rendered</p><a href=/next>é</a>'"
    server = site({"/": f"<body><script>{script}</script>"})

    result = crawl_with_workers(
        server, PRICE_WORKER, rendering=rendering, crawlPurls=[server.build_url("/[.*]")]
    )

    assert result.paths == ["/", "/next"]
    assert result.results["/"]["content"] == "Rendered\né"


def test_crawling_rules_apply_to_links_in_worker_result(site, crawl_with_workers):
    server = site({"/": "<nav><a href=/p/kept>1</a><a href=/p/dropped>2</a><a href=/x>3</a></nav>"})
    worker = """export default { async html(page, context, next) {
        const result = await next(page);
        const links = result.links.filter((url) => !url.endsWith("dropped"));
        return { ...result, links: [...links, "/p/added", "/y"] };
    } }"""
    rules = {"levels": [{"followUrl": "/p/", "label": "P"}]}

    result = crawl_with_workers(server, worker, crawlingRules=rules, cleanupSelector="nav")

    labels = {path: record["label"] for path, record in result.by_path.items()}
    assert labels == {"/": None, "/p/kept": "P", "/p/added": "P"}


def test_start_url_credentials_are_sent_but_not_stored(site, crawl):
    server = site({"/": '<a href="/next">next</a>', "/next": "<title>Next</title>"})
    start_url = server.build_url().replace("//", "//user:hunter2@")

    result = crawl({"startUrls": start_url, "crawlPurls": f"{start_url}[.+]", "workers": []})

    assert result.results["/"]["links"] == [server.build_url("/next")]
    assert server.get_requests("/next")[0].headers["Authorization"]
    assert "hunter2" not in result.output.read_text()


def test_duplicate_content_type_header_keeps_html_type_and_charset(site, crawl_with_workers):
    headers = {"Content-Type": "text/html; charset=koi8-r", "content-type": "text/html"}
    server = site({"/": {"headers": headers, "body": "<title>да</title>".encode("koi8-r")}})

    assert crawl_with_workers(server).results["/"]["title"] == "да"
