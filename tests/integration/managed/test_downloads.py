"""Managed downloads from servers with missing headers, a custom CA, or no robots.txt."""

from tests.integration.managed.pages import INCOMPLETE_HINTS, build_response, build_script


def test_unavailable_robots_txt_makes_only_that_resource_incomplete(site, managed_crawl):
    other_server = site({"/robots.txt": {"status": 503}, "/a.js": build_script()}, "127.0.0.2")
    scripts = f"<script src={other_server.build_url('/a.js')}></script><script src=/b.js></script>"
    server = site({"/": scripts, "/b.js": build_script("seen = 'rendered'")})

    (record,) = managed_crawl(server, managedResources={"maxRenderRetries": 0}).records

    assert (record["pageFunctionResult"], record["hints"]) == ("rendered", INCOMPLETE_HINTS)
    assert "errorInfo" not in record
    assert other_server.get_requests("/a.js") == []


def test_page_with_custom_ca_unknown_type_and_raw_cookie_is_rendered(
    site, managed_crawl, certificate_authority, tmp_path
):
    certificate_authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    page = "<html><script>seen = fetch('/cookie').then((response) => response.text())</script>"
    pages = {
        "/": build_response("*/*", page, Set_Cookie="city=Malmö"),
        "/cookie": lambda request: request.cookies["city"],
    }

    result = managed_crawl(site(pages, tls=True), args=["-s", f"LEGACY_CA_FILE={tmp_path}/ca.pem"])

    assert result.results == {"/": "Malmö"}
