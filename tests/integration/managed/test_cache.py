"""One cache for the run: what is shared, what is not, and how long it lasts."""

import signal
import threading

from legacy_crawler.net.http_client import HttpResponse
from legacy_crawler.resources.cache import BLOCK_BYTES, ResponseCache
from tests.integration.managed.pages import (
    READ_SEEN,
    build_response,
    build_script,
    get_resources_by_path,
)
from tests.support.waiting import wait_until


def test_script_is_downloaded_once_for_many_pages_and_identities(site, crawl):
    own = site({"/": "<script src=/shared.js></script>", "/shared.js": build_script("seen = 1")})
    own.pages["/shared.js"]["delay"] = 0.5
    task = {
        "startUrls": [own.build_url(f"/?page={number}") for number in range(100)],
        "maxCrawledPagesPerSlave": 5,
        "pageFunction": READ_SEEN,
        "injectJQuery": False,
        "managedResources": {},
    }

    crawled = crawl(task)

    assert [record["pageFunctionResult"] for record in crawled.records] == [1] * 100
    assert len(own.get_requests("/shared.js")) == 1
    listed = {
        "url": own.build_url("/shared.js"),
        "type": "script",
        "contexts": ["Prefetching", "Rendering"],
        "status": 200,
        "bytes": 8,
        "blockedBy": None,
        "forcesRenderingRetry": False,
    }
    assert [record["resources"] for record in crawled.records] == [[listed]] * 100


def test_identity_specific_and_dynamic_responses_are_not_cached(site, managed_crawl):
    fresh = {"Cache_Control": "max-age=600"}
    shared = {
        "/stale.js": build_script(Cache_Control="no-store, private"),
        "/dynamic.js": build_script() | {"delay": 0.3},
        "/fresh": build_script(**fresh) | {"delay": 0.3},
        "/missing.js": {"status": 404},
    }
    unshared = {
        "/varies.js": lambda request: build_script(
            f"me = '{request.cookies['me']}'", Vary="Cookie", **fresh
        ),
        "/sets.js": build_script(Set_Cookie="seen=1; Path=/sets.js", **fresh),
        "/frame": lambda request: f"<script>parent.framed = '{request.cookies['me']}'</script>",
        "/live": build_script(),
        "/zero": build_script(Cache_Control="max-age=0, s-maxage=60"),
        "/private": build_script(Cache_Control="private, max-age=600"),
        "/authorized": build_script(**fresh),
        "/posted": build_script(**fresh),
    }
    page = """<script src=/stale.js></script><script src=/missing.js></script>
    <script src=/varies.js></script><script src=/sets.js></script><iframe src=/frame></iframe>
    <script>import("/dynamic.js"); ["/fresh", "/live", "/zero", "/private"].forEach((u) => fetch(u));
    fetch("/authorized", { headers: { Authorization: "Bearer t" } });
    fetch("/posted", { method: "POST" }); onload = () => (window.seen = [me, framed]);</script>"""
    names = list("abcd")
    own = site(shared | unshared)
    own.pages |= {
        f"/{name}": build_response("text/html", page, Set_Cookie=f"me={name}") for name in names
    }

    crawled = managed_crawl(
        own,
        *(f"/{name}" for name in names),
        managedResources={"allowNonGet": True},
        maxCrawledPagesPerSlave=2,
    )

    assert crawled.results == {f"/{name}": [name, name] for name in names}
    counts = {path: len(own.get_requests(path)) for path in shared | unshared}
    assert counts == dict.fromkeys(shared, 1) | dict.fromkeys(unshared, len(names))


def test_each_page_lists_its_own_resources_with_their_contexts(site, managed_crawl):
    load = "<script>document.write('<script src=/dynamic.js><\\/script>')</script>"
    own = site(
        {
            "/first": f"{load}<script>setInterval(fetch, 1, '/poll')</script>",
            "/second": f"{load}<img src=/unseen.png loading=lazy hidden>",
            "/framed": "<iframe src=/frame></iframe>",
            "/frame": load,
            "/dynamic.js": build_script(),
        }
    )
    own.pages["/unseen.png"] = {"delay": 0.3}

    # On a busy machine a poll times out, and a second rendering would find its script cached.
    fields = {"managedResources": {"maxRenderRetries": 0}, "resourceTimeout": 3000}
    crawled = managed_crawl(own, "/first", "/second", "/framed", maxParallelRequests=1, **fields)

    contexts = {
        page: {path: listed["contexts"] for path, listed in get_resources_by_path(record).items()}
        for page, record in crawled.by_path.items()
    }
    assert contexts["/first"]["/dynamic.js"] == ["Rendering", "Direct Rendering"]
    assert contexts["/second"] == {"/unseen.png": ["Prefetching"], "/dynamic.js": ["Rendering"]}
    assert contexts["/framed"] == {
        "/frame": ["Prefetching", "Rendering"],
        "/dynamic.js": ["Rendering"],
    }


def test_cache_survives_resume_and_is_deleted_with_its_run(site, crawl, scrapy):
    page, resumed = "<script src=/shared.js></script>", threading.Event()
    own = site({"/a": page, "/shared.js": build_script("seen = 'cached'")})
    own.pages["/b"] = lambda _: page if resumed.is_set() else {"delay": 60}
    task = {
        "startUrls": [own.build_url("/a"), own.build_url("/b")],
        "pageFunction": READ_SEEN,
        "maxParallelRequests": 1,
        "managedResources": {},
    }
    first = crawl.start(task, "-a", "run=audit")
    wait_until(lambda: own.get_requests("/b"))
    first.process.send_signal(signal.SIGTERM)
    first.wait()
    resumed.set()

    crawled = crawl(task, "-a", "run=audit")

    assert crawled.results == {"/a": "cached", "/b": "cached"}
    assert len(own.get_requests("/shared.js")) == 1
    assert list(scrapy.store.rglob("cache/*"))
    assert scrapy("runs", "--delete", "audit").status == 0
    assert not list(scrapy.store.rglob("cache"))


def test_least_recently_used_response_is_evicted_after_restart(tmp_path):
    responses = {name: HttpResponse(name, 200, [("A", "b")], name.encode()) for name in "abcd"}
    cache = ResponseCache(tmp_path, max_bytes=2 * BLOCK_BYTES)
    cache.put("a", responses["a"])
    cache.put("b", responses["b"])
    cache.get("a")
    cache.put("c", responses["c"])

    assert [cache.get(name) for name in "abc"] == [responses["a"], None, responses["c"]]
    ResponseCache(tmp_path, max_bytes=2 * BLOCK_BYTES).put("d", responses["d"])
    assert len(list(tmp_path.iterdir())) == 2


def test_truncated_file_is_a_cache_miss(tmp_path):
    cache = ResponseCache(tmp_path)
    cache.put("a", HttpResponse("a", 200, [], b"whole body"))
    (stored,) = tmp_path.iterdir()
    stored.write_bytes(stored.read_bytes()[:-3])

    assert cache.get("a") is None
