"""`rendering: "AUTO"` gives the browser's results, and renders only the pages that need it."""

import itertools

from tests.support.waiting import wait_until

PAGE_COUNT = 30
STYLE = "<link rel=stylesheet href=/rendered.css>"
READ_PRICE = "function (context) { return context.jQuery('p').text(); }"


def build_static_page(number):
    return f"{STYLE}<p>{number}</p>"


def build_scripted_page(number):
    return f"{STYLE}<p></p><script>document.querySelector('p').append({number})</script>"


def build_adjusted_page(number, *, offset):
    """The script adds `offset` to the text. The fingerprint is the same for every `offset`."""
    script = f"document.querySelector('p').innerText -= -{offset}"
    return f"{STYLE}<p>{number - offset}</p><script>{script}</script>"


def build_task(server, **fields):
    start_urls = [
        {"key": path.split("/")[1], "value": server.build_url(path)} for path in server.pages
    ]
    return {"startUrls": start_urls, "rendering": "AUTO", "pageFunction": READ_PRICE, **fields}


def build_expected_results(server):
    return {path: path.rpartition("/")[2] for path in server.pages}


def count_rendered_pages(server, label):
    return sum(
        f"/{label}/" in request.headers["Referer"]
        for request in server.get_requests("/rendered.css")
    )


def test_each_page_group_gets_its_own_load_strategy_in_summary(site, crawl):
    pages = {f"/plain/{n}": build_static_page(n) for n in range(PAGE_COUNT)}
    server = site(pages | {f"/scripted/{n}": build_scripted_page(n) for n in range(6)})

    result = crawl(build_task(server, maxParallelRequests=2))

    assert result.results == build_expected_results(server)
    assert count_rendered_pages(server, "plain") < PAGE_COUNT / 3
    assert count_rendered_pages(server, "scripted") == 6
    assert "plain pages on 127.0.0.1" in result.log
    assert f"HTML for {PAGE_COUNT - count_rendered_pages(server, 'plain')}," in result.log
    assert "BROWSER, since results or links differ" in result.log


def test_final_comparison_rolls_back_provisional_records_within_page_limit(site, crawl):
    server = site({f"/p/{n}": build_adjusted_page(n, offset=int(n > 5)) for n in range(14)})

    result = crawl(build_task(server, maxParallelRequests=1, maxCrawledPages=10))

    assert result.results == dict(itertools.islice(build_expected_results(server).items(), 10))


def test_page_with_unseen_fingerprint_is_compared(site, crawl):
    server = site(
        {f"/p/{n}": build_scripted_page(n) if n == 6 else build_static_page(n) for n in range(9)}
    )

    assert crawl(build_task(server, maxParallelRequests=1)).results == build_expected_results(
        server
    )


def test_script_generated_links_count_as_mismatch(site, crawl):
    def build_page(number):
        return f"<p>{number}</p><script>document.write('<a href={number + 1}></a>')</script>"

    server = site({f"/p/{n}": build_page(n) for n in range(5)} | {"/p/5": build_static_page(5)})
    task = build_task(
        server, clickableElementsSelector="a", crawlPurls=[server.build_url("/p/[.*]")]
    )

    assert crawl(
        task | {"startUrls": [server.build_url("/p/0")]}
    ).results == build_expected_results(server)


def test_form_is_submitted_once_with_latest_token(site, crawl):
    tokens = []

    def serve_form(_):
        tokens.append(len(tokens))
        return f"<form method=post action=/send><button name=token value={tokens[-1]}>"

    server = site({"/form": serve_form, "/send": "<p>Sent</p>"})
    task = build_task(
        server, clickableElementsSelector="button", crawlPurls=[server.build_url("/send")]
    )

    crawl(task | {"startUrls": [server.build_url("/form")]})

    assert [request.body for request in server.get_requests("/send")] == [f"token={tokens[-1]}"]


def test_interrupted_run_exports_no_provisional_record_and_resumes(site, crawl, scrapy):
    server = site({f"/p/{n}": build_adjusted_page(n, offset=int(n > 2)) for n in range(8)})
    server.pages["/p/7"] = {"delay": 100}
    task = build_task(server, maxParallelRequests=1)
    running = crawl.start(task, "-a", "run=mixed")
    wait_until(lambda: server.get_requests("/p/7"))

    export_result = scrapy("export", "mixed", "-O", "-:jsonl")
    running.process.kill()
    server.pages["/p/7"] = build_adjusted_page(7, offset=1)

    assert len(export_result.stdout.splitlines()) == 3
    assert crawl(task, "-a", "run=mixed").results == build_expected_results(server)


def test_provisional_records_survive_outage_during_final_comparison(site, crawl):
    server = site({f"/p/{n}": build_static_page(n) for n in range(12)})
    pages = dict(server.pages)

    def start_outage(request):
        server.pages.update({path: {"status": 500} for path in pages})
        return build_static_page(11)

    server.pages["/p/11"] = start_outage
    task = build_task(server, maxParallelRequests=1, maxPageRetryCount=0, maxOutageSecs=0)
    stopped_result = crawl(task, "-a", "run=outage")
    assert stopped_result.status == 1
    assert "held back until the run is resumed" in stopped_result.log

    server.pages.update(pages)
    # Provisional records must be resolved even if `maxCrawledPages` is already exceeded.
    resumed_result = crawl(task | {"maxCrawledPages": 10}, "-a", "run=outage")
    assert len(resumed_result.records) == 10
    assert resumed_result.errors.keys() == {"/p/10", "/p/11"}
