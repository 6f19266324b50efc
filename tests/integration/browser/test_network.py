"""What the browser sends, and over which route."""

import shutil
import socket

import pytest
import trustme

from tests.support.browser import find_browser_path
from tests.support.proxies import HttpProxy
from tests.support.site import Site

JAVASCRIPT = {"Content-Type": "text/javascript"}
FULL_CHROMIUM = shutil.which("chromium")
BROWSERS = [
    pytest.param(None, id="default"),
    pytest.param(
        FULL_CHROMIUM,
        id="full",
        marks=pytest.mark.skipif(not FULL_CHROMIUM, reason="no full Chromium is installed"),
    ),
]
GATHER_CANDIDATES = """async ({ customData }) => {
    const connection = new RTCPeerConnection({ iceServers: [{ urls: customData }] });
    connection.createDataChannel("data");
    await connection.setLocalDescription();
    await new Promise((resolve) => {
        connection.onicecandidate = ({ candidate }) => candidate || resolve();
        setTimeout(resolve, 1000);
    });
    return window.loadedScripts;
}"""


def build_script(name):
    return {"body": f"(window.loadedScripts ??= []).push('{name}')", "headers": JAVASCRIPT}


@pytest.mark.parametrize("browser_path", BROWSERS)
def test_https_page_loads_mixed_content_and_sends_no_udp(
    browser_path, site, crawl, certificate_authority, tmp_path
):
    plain = site({"/plain.js": build_script("plain")})
    secure = site(
        {"/": f"<script src='http://plain.test:{plain.port}/plain.js'></script>"}, tls=True
    )
    certificate_authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    with (
        HttpProxy(password="secret", hosts={"plain.test": "127.0.0.1"}) as proxy,
        socket.socket(type=socket.SOCK_DGRAM) as stun_server,
    ):
        stun_server.bind(("127.0.0.1", 0))
        task = {
            "startUrls": [secure.build_url()],
            "ignoreRobotsTxt": True,
            "loadImages": False,
            "proxyConfiguration": {"proxyUrls": [proxy.build_url("user:secret")]},
            "customData": "stun:{}:{}".format(*stun_server.getsockname()),
            "pageFunction": GATHER_CANDIDATES,
        }
        env = {"LEGACY_BROWSER": browser_path or find_browser_path()}
        result = crawl(task, "-s", f"LEGACY_CA_FILE={ca_file}", env=env)
        with pytest.raises(BlockingIOError):
            stun_server.recv(1, socket.MSG_DONTWAIT)
    assert result.results == {"/": ["plain"]}


def test_ca_file_is_trusted_only_for_its_certificates_and_their_hosts(
    site, crawl, certificate_authority, tmp_path
):
    trusted = site({"/trusted": "Page", "/wrong-host": "Page"}, tls=True)
    certificate_authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    with Site({"/untrusted": "Page"}, "127.0.0.1", trustme.CA()) as untrusted:
        urls = [
            trusted.build_url("/trusted"),
            f"https://localhost:{trusted.port}/wrong-host",
            untrusted.build_url("/untrusted"),
        ]
        task = {"startUrls": urls, "ignoreRobotsTxt": True, "maxPageRetryCount": 0}
        result = crawl(task, "-s", f"LEGACY_CA_FILE={ca_file}")
    assert result.by_path["/trusted"]["responseStatus"] == 200
    assert "ERR_CERT_COMMON_NAME_INVALID" in result.errors["/wrong-host"]
    assert "ERR_CERT_AUTHORITY_INVALID" in result.errors["/untrusted"]


def test_resources_load_and_are_cached_after_site_responds_with_407(site, crawl):
    cached_script = build_script("cached")
    cached_script["headers"] = JAVASCRIPT | {"Cache-Control": "max-age=600"}
    page = "".join(f"<script src='/{name}.js'></script>" for name in ("cached", "407"))
    challenge = {"Proxy-Authenticate": 'Basic realm="legacy-crawler"'}
    server = site(
        {
            "/1": page,
            "/2": page,
            "/cached.js": cached_script,
            "/407.js": {"status": 407, "headers": challenge},
            "/data": {"body": "data", "headers": {"Connection": "close"}},
        }
    )
    page_function = """async () => {
        const texts = Array.from({ length: 8 }, async (_, index) => {
            return (await fetch(`/data?${index}`)).text();
        });
        return [...loadedScripts, ...new Set(await Promise.all(texts))];
    }"""
    urls = [server.build_url("/1"), server.build_url("/2")]
    result = crawl({"startUrls": urls, "maxParallelRequests": 1, "pageFunction": page_function})
    assert result.results == {"/1": ["cached", "data"], "/2": ["cached", "data"]}
    assert len(server.get_requests("/cached.js")) == 1
    assert not any(request.headers["Proxy-Authorization"] for request in server.requests)


def test_failed_post_is_not_repeated_by_browser(site, crawl):
    def drop_connection(_):
        raise ConnectionResetError

    pages = {"/form": "Form", "/dropped": drop_connection, "/408": {"status": 408, "body": "Late"}}
    servers = [site(pages), site(pages, tls=True)]
    # Each POST follows a GET, which leaves a connection open.
    start_urls = [
        entry
        for server in servers
        for path in ("/dropped", "/408")
        for entry in (server.build_url(f"/form?{path}"), server.build_url(f"{path}[POST]a=1"))
    ]
    task = {"startUrls": start_urls, "maxParallelRequests": 1, "maxPageRetryCount": 0}
    crawl(task | {"disableWebSecurity": True, "ignoreRobotsTxt": True})
    for server in servers:
        posted_paths = [request.path for request in server.requests if request.method == "POST"]
        assert posted_paths == ["/dropped", "/408"]


def test_prefixed_header_cookies_are_sent_and_host_only_cookie_is_replaced(site, crawl):
    server = site({"/set": {"headers": {"Set-Cookie": "sid=NEW; Path=/"}}, "/": "Page"})
    exported_cookie = {"name": "sid", "value": "OLD", "domain": "shop.localhost", "path": "/"}
    exported_cookie |= {"expires": -1, "httpOnly": False, "secure": False, "sameSite": "Lax"}
    task = {
        "startUrls": [f"http://shop.localhost:{server.port}{path}" for path in server.pages],
        "maxParallelRequests": 1,
        "cookies": [exported_cookie],
        "customHttpHeaders": {"Cookie": "__Secure-a=1; __Host-b=2"},
    }
    with HttpProxy(hosts={"shop.localhost": "127.0.0.1"}) as proxy:
        crawl(task | {"proxyConfiguration": {"proxyUrls": [proxy.build_url()]}})
    pairs = server.get_requests("/")[0].headers["Cookie"].split("; ")
    assert sorted(pairs) == ["__Host-b=2", "__Secure-a=1", "sid=NEW"]
