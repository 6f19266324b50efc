"""The password of a GET form reaches the site and the page function, and nothing else."""

import json

import pytest

PASSWORD = "hunter2"
FORM = f"""<form action=/login><input name=user value=ann>
  <input type=password name=pin value={PASSWORD}><button>Sign in</button></form>"""
PAGE_FUNCTION = """function (context) {
  const { url } = context.request;
  console.log("At", url);
  context.saveSnapshot();
  if (location.pathname === "/broken") throw new Error(`No name on ${url}`);
  return /hunter/.test(url);
}"""


@pytest.mark.parametrize("rendering", ["BROWSER", "HTML"])
def test_password_is_redacted_in_records_logs_and_later_urls(site, crawl, rendering):
    query = f"?user=ann&pin={PASSWORD}"
    shop = site(
        {
            "/": FORM,
            "/login": {"status": 302, "headers": {"Location": f"/account{query}"}},
            "/account": f"<a href='/broken{query}'>More</a> <a href='/map?pin=2'>Map</a>",
            "/broken": "<title>Broken</title>",
            "/map": "<title>Map</title>",
        }
    )
    task = {
        "startUrls": [shop.build_url()],
        "crawlPurls": [shop.build_url("/[.*]")],
        "rendering": rendering,
        "clickableElementsSelector": "a, button",
        "pageFunction": PAGE_FUNCTION,
    }

    result = crawl(task | {"verboseLog": True})

    redacted_query = "?user=ann&pin=<REDACTED>"
    assert result.results == {
        "/": False,
        f"/login{redacted_query}": True,
        f"/broken{redacted_query}": None,
        "/map?pin=2": False,
    }
    assert len(shop.get_requests(f"/broken{query}")) == 1
    assert PASSWORD not in result.output.read_text() + result.log


def test_try_redacts_the_password_in_link_decisions(site, scrapy):
    task = {"startUrls": [site({"/": FORM}).build_url()], "clickableElementsSelector": "button"}
    result = scrapy("try", json.dumps(task))
    assert "/login?user=ann&pin=<REDACTED>" in result.stdout
    assert PASSWORD not in result.stdout + result.log
