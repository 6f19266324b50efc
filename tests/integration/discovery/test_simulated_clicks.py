"""Link discovery on the pages of a pager, whose simulated clicks may write."""

import pytest

from tests.integration.discovery.pages import list_write_requests
from tests.integration.rules.pagers import (
    build_click_task,
    build_pager,
    group_results_by_path,
    list_page_numbers,
)


def test_simulated_clicks_write_but_discovery_clicks_do_not(site, crawl):
    controls = """<button id=next>Next</button> <a id=item href=/page/1>Item</a> <a href=# class=trash>Trash</a>
      <a onclick="window.open('/help')">Help</a>"""
    handlers = """let isTrashed = false;
      setInterval(() => isTrashed && fetch("/trash", { method: "POST" }), 5);
      document.onclick = ({ target }) => void (isTrashed ||= target.matches(".trash"));
      next.onclick = async () => {
        await fetch("/more", { method: "POST" });
        advance();
        item.href = "/page/" + page;
      };"""
    server = site(
        {"/": build_pager(handlers, controls, 6)}
        | {f"/page/{n}": "<li>item" for n in list_page_numbers(6)}
    )
    fields = {"crawlPurls": [server.build_url("/page/[.*]")], "clickableElementsSelector": "a"}

    result = crawl(build_click_task([server.build_url()], {"followText": "Next"}, **fields))

    assert group_results_by_path(result) == {"/": list_page_numbers(6)} | {
        f"/page/{n}": ["item"] for n in list_page_numbers(6)
    }
    assert list_write_requests(server) == ["POST /more"] * 6
    assert len(server.get_requests("/")) == 2


def test_script_links_are_found_on_every_page_of_a_pager(site, crawl):
    controls = """<button id=next>Next</button> <a href=/decoy>Item</a>"""
    handlers = """next.onclick = advance;
      document.onclick = (event) => event.target.href && (event.preventDefault(), (location = "/page/" + page));"""
    server = site(
        {"/": build_pager(handlers, controls)}
        | {f"/page/{n}": "<li>item" for n in list_page_numbers(3)}
    )
    fields = {"crawlPurls": [server.build_url("/page/[.*]")], "clickableElementsSelector": "a"}

    result = crawl(build_click_task([server.build_url()], {"followText": "Next"}, **fields))

    assert group_results_by_path(result) == {"/": list_page_numbers(3)} | {
        f"/page/{n}": ["item"] for n in list_page_numbers(3)
    }


@pytest.mark.parametrize(
    "link",
    ["<a href=#>Menu</a>", "<a onclick=\"location = '/page/1'\">Item</a>"],
    ids=["copied once", "copied on every page"],
)
def test_page_function_changes_persist_for_simulated_clicks(link, site, crawl):
    handlers = """window.filter = "all"; document.onclick = () => {};
      next.onclick = () => page < last && (list.innerHTML = `<li>${filter} ${++page}</li>`);"""
    server = site({"/": build_pager(handlers, f"<button id=next>Next</button>{link}")})
    page_function = """({ request }) => {
      if (request.label === "START" && request.depth === 0) filter = "sale";
      if (request.label === "LIST") filter += request.depth;
      return document.querySelector("li")?.textContent;
    }"""
    fields = {
        "crawlPurls": [server.build_url("/page/1")],
        "clickableElementsSelector": "a",
        "pageFunction": page_function,
    }
    level = {"followText": "Next", "label": "LIST"}

    result = crawl(
        build_click_task([{"key": "START", "value": server.build_url()}], level, **fields)
    )

    assert group_results_by_path(result)["/"] == ["1", "sale 2", "sale1 3"]
