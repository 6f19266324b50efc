"""The cookie jar of HTML mode follows the browser's rules, and exports cookies to it."""

import pytest

from legacy_crawler.net.cookie_jar import CookieJar


@pytest.mark.parametrize(
    ("source", "line", "target", "expected_header"),
    [
        ("http://example.com/", "a=1", "http://www.example.com/", ""),
        ("http://www.example.com/", "a=1; Domain=example.com", "http://example.com/", "a=1"),
        ("http://example.com/", "a=1; Domain=other.com", "http://other.com/", ""),
        ("http://example.com/dir/page", "a=1", "http://example.com/dir", "a=1"),
        ("http://example.com/dir/page", "a=1", "http://example.com/directory", ""),
        ("https://example.com/", "a=1; Secure", "http://example.com/", ""),
        ("http://example.com/", "a=1; Max-Age=0", "http://example.com/", ""),
        ("http://example.com/", 'a="x y"; Version=1', "http://example.com/", 'a="x y"'),
        ("http://example.com/", 'a={"b":"é"}', "http://example.com/", 'a={"b":"é"}'),
        ("http://example.com/", "a=1; Port=1", "http://example.com/", "a=1"),
        ("http://example.com/", "a=1; Expires=never", "http://example.com/", "a=1"),
        ("http://example.com/", "a=1; Max-Age=soon", "http://example.com/", "a=1"),
        ("http://a.co.uk/", "a=1; Domain=co.uk", "http://b.co.uk/", ""),
        ("http://a.shop.test/", "a=1; Domain=.shop.test", "http://b.shop.test/", "a=1"),
        ("http://a.com/", "a=1; expires=Thu, 01-Jan-1970 00:00:00 GMT", "http://a.com/", ""),
        ("http://a.com/", "a=1; expires=Mon, 01 Jan 0001 00:00:00 GMT", "http://a.com/", ""),
        ("http://a.com/", "a=1; expires=Fri, 31 Dec 9999 23:59:59 GMT", "http://a.com/", "a=1"),
        ("http://example.com/", "a=", "http://example.com/", "a="),
        ("http://example.com/", "bare", "http://example.com/", "bare"),
        ("http://example.com/", "a=1", "http://user:word@example.com:8080/", "a=1"),
        ("http://localhost:1/", "a=1; Domain=localhost", "http://localhost:2/", "a=1"),
        ("http://localhost/", "a=1; Secure", "http://localhost/", "a=1"),
        ("http://127.0.0.1/", "a=1; Domain=127.0.0.1", "http://127.0.0.1/", "a=1"),
        ("http://[::1]:1/", "a=1", "http://[::1]:1/", "a=1"),
        ("http://intranet/", "a=1", "http://intranet.local/", ""),
    ],
)
def test_cookie_header_follows_browser_rules(source, line, target, expected_header):
    jar = CookieJar()
    jar.store_cookies(source, [line])

    assert jar.build_cookie_header(target) == expected_header
    assert CookieJar(jar.get_cookies()).build_cookie_header(target) == expected_header


@pytest.mark.parametrize("host", ["intranet", "printer.local", "localhost", "[::1]"])
def test_host_only_cookie_keeps_its_domain(host):
    jar = CookieJar()
    jar.store_cookies(f"http://{host}/", ["a=1"])

    assert [cookie.domain for cookie in jar.get_cookies()] == [host]


def test_scripts_neither_see_nor_replace_an_http_only_cookie():
    url, jar = "http://example.com/", CookieJar()
    jar.store_cookies(url, ["session=1; HttpOnly"])
    jar.store_cookies(url, ["session=2", "open=3", "sly=4; HttpOnly"], from_script=True)

    assert jar.build_cookie_header(url) == "session=1; open=3"
    assert jar.build_cookie_header(url, for_scripts=True) == "open=3"
