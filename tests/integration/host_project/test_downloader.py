"""Downloader middlewares, proxies from the environment, and media pipelines."""

import io
import itertools

import pytest
from PIL import Image

from tests.support.proxies import HttpProxy

HEADING = "() => [document.querySelector('h1').textContent, navigator.userAgent]"
MODES = {
    "browser": {},
    "managed": {"managedResources": {}},
    "html": {"rendering": "HTML"},
}


@pytest.fixture
def proxy():
    hosts = {"127.0.0.2": "127.0.0.2", "shop.test": "127.0.0.1"}
    with HttpProxy(password="s3cret-word", hosts=hosts) as server:
        yield server


@pytest.mark.parametrize("mode", MODES)
def test_middleware_controls_how_each_page_is_loaded(host_crawl, site, proxy, mode):
    cdn = site({"/logo.png": b""}, host="127.0.0.2")
    attempts = itertools.count()
    names = "headers redirect proxied plain supplied ignored ignored-response raise".split()
    names += "replaced swapped loop captcha fallback bad-proxy".split()
    pages = {
        f"/{name}": f"<h1>{name}</h1>" for name in (*names, "replacement", "unrelated", "linked")
    }
    shop = site(
        pages
        | {
            "/redirect": {"status": 302, "headers": {"Location": "/target"}},
            "/target": "<h1>target</h1>",
            "/proxied": f"<h1>proxied</h1><img src='{cdn.build_url('/logo.png')}'>",
            "/captcha": lambda _: "<h1>solved</h1>" if next(attempts) else "<h1>Captcha</h1>",
            "/fallback": {"status": 500},
        }
    )
    task = MODES[mode] | {
        "startUrls": [shop.build_url(f"/{name}") for name in names],
        "crawlPurls": [shop.build_url("/linked")],
        "clickableElementsSelector": "a",
        "pageFunction": HEADING,
        "maxParallelRequests": 1,
    }
    result = host_crawl(
        task,
        DOWNLOADER_MIDDLEWARES=["RequestMiddleware"],
        TEST_PROXY=proxy.build_url("me:s3cret-word"),
    )
    assert result.status == 0
    assert {path: value[0] for path, value in result.results.items() if value} == {
        "/headers": "headers",
        "/redirect": "target",
        "/proxied": "proxied",
        "/plain": "plain",
        "/supplied": "Café",
        "/linked": "linked",
        "/replacement": "replacement",
        "/unrelated": "unrelated",
        "/captcha": "solved",
        "/fallback": "Fallback",
    }
    errors = result.errors
    assert errors.keys() == {"/raise", "/loop", "/bad-proxy"}
    assert "ValueError('bad request')" in errors["/raise"]
    assert "replaced more than 50 times" in errors["/loop"]
    assert 'meta["proxy"] should look like' in errors["/bad-proxy"]
    assert result.log.count('meta["cookiejar"] has no effect on a page') == 1
    assert "3  ignored by a downloader middleware" in result.log
    assert shop.get_requests("/supplied") == shop.get_requests("/ignored") == []

    for path in ("/headers", "/target"):
        [request] = shop.get_requests(path)
        assert (request.headers["X-Token"], request.headers["User-Agent"]) == ("abc", "PageBot/2")
        assert request.cookies == {"flavour": "mint"}
    assert result.results["/headers"][1] == "PageBot/2"
    [plain] = shop.get_requests("/plain")
    assert "X-Token" not in plain.headers
    assert "Chrome/" in plain.headers["User-Agent"]

    resource_count = len(cdn.requests)
    assert bool(resource_count) == (mode != "html")
    expected_targets = [f"127.0.0.1:{shop.port}", *[f"127.0.0.2:{cdn.port}"] * resource_count]
    assert sorted(proxy.targets) == expected_targets
    assert [path for path, record in result.by_path.items() if record["proxy"]] == ["/proxied"]
    assert "s3cret-word" not in result.log + result.output.read_text()


def test_extension_downloads_and_queues_requests_when_the_spider_opens(host_crawl, site):
    page_list = {"body": '["/?a", "/?b"]', "headers": {"Content-Type": "application/json"}}
    shop = site({"/": "<h1>Page</h1>", "/list": page_list})
    task = {"startUrls": [shop.build_url()], "rendering": "HTML"}
    result = host_crawl(
        task, EXTENSIONS=["StartupExtension"], TEST_LIST_URL=shop.build_url("/list")
    )
    assert result.by_path.keys() == {"/", "/?a", "/?b"}


def test_close_spider_in_a_middleware_keeps_the_page_queued(host_crawl, site):
    shop = site({"/": "<h1>Page</h1>"})
    task = {"startUrls": [shop.build_url(), shop.build_url("/banned")], "maxParallelRequests": 1}
    result = host_crawl(task | {"rendering": "HTML"}, DOWNLOADER_MIDDLEWARES=["RequestMiddleware"])
    assert result.status == 1
    assert "1 page crawled, 1 record, 1 still queued" in result.log


def test_environment_proxies_apply_by_scheme_and_host(host_crawl, site, proxy):
    exempt = site({"/logo.png": b""}, host="127.0.0.2")
    secure = site({"/": "<h1>Secure</h1>"}, tls=True)
    shop = site({"/": f"<img src='{exempt.build_url('/logo.png')}'>"})
    task = {"startUrls": [shop.build_url(), secure.build_url()], "disableWebSecurity": True}
    env = {
        "http_proxy": proxy.build_url("plain:s3cret-word"),
        "https_proxy": proxy.build_url("secure:s3cret-word"),
        "no_proxy": "example.com, 127.0.0.2",
    }
    result = host_crawl(task, env)
    assert [record["responseStatus"] for record in result.records] == [200, 200]
    assert set(zip(proxy.users, proxy.targets, strict=True)) == {
        ("plain", f"127.0.0.1:{shop.port}"),
        ("secure", f"127.0.0.1:{secure.port}"),
    }
    assert exempt.get_requests("/logo.png")

    proxy.users.clear()
    own_proxy = {"proxyConfiguration": {"proxyUrls": [proxy.build_url("own:s3cret-word")]}}
    assert host_crawl(task | own_proxy | {"rendering": "HTML"}, env).errors == {}
    assert set(proxy.users) == {"own"}


def test_media_pipelines_download_as_the_page_does(host_crawl, site, proxy, tmp_path):
    image = io.BytesIO()
    Image.new("RGB", (4, 4)).save(image, "PNG")
    attempts = itertools.count()
    shop = site(
        {
            "/": {"body": "<h1>Shop</h1>", "headers": {"Set-Cookie": "session=abc"}},
            "/moved.pdf": {"status": 302, "headers": {"Location": "/manual.pdf"}},
            "/manual.pdf": lambda _: b"%PDF" if next(attempts) else {"status": 503},
            "/photo.png": image.getvalue(),
        }
    )
    # The start URL has a name that the proxy resolves, so the address rules refuse loopback URLs.
    origin = f"http://shop.test:{shop.port}"
    file_urls = [f"{origin}/moved.pdf", shop.build_url("/private.pdf")]
    unavailable = site({"/robots.txt": {"status": 503}, "/other.pdf": b"%PDF"})
    file_urls.append(f"http://shop.test:{unavailable.port}/other.pdf")
    task = {
        "startUrls": [origin],
        "customData": {"file_urls": file_urls, "image_urls": [f"{origin}/photo.png"]},
        "pageFunction": "(context) => context.customData",
        "customHttpHeaders": {"User-Agent": "ShopBot/3"},
        "proxyConfiguration": {"proxyUrls": [proxy.build_url("me:s3cret-word")]},
    }
    pipelines = ["scrapy.pipelines.files.FilesPipeline", "scrapy.pipelines.images.ImagesPipeline"]
    result = host_crawl(
        task,
        ITEM_PIPELINES=["FileUrlPipeline", *pipelines],
        FILES_STORE=tmp_path / "files",
        IMAGES_STORE=tmp_path / "images",
    )
    [record] = result.records
    [file], [stored_image] = record["files"], record["images"]
    assert (tmp_path / "files" / file["path"]).read_bytes() == b"%PDF"
    assert Image.open(tmp_path / "images" / stored_image["path"]).size == (4, 4)
    assert shop.get_requests("/private.pdf") == []
    assert "is a loopback address" in result.log
    assert {request.path for request in unavailable.requests} == {"/robots.txt"}
    assert len(proxy.targets) == len(shop.requests) + len(unavailable.requests)
    for request in shop.get_requests("/manual.pdf"):
        assert (request.headers["User-Agent"], request.cookies) == ("ShopBot/3", {"session": "abc"})
