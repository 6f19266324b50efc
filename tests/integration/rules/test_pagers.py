"""Each kind of JavaScript pager gives every page once, whatever else moves on the page."""

import itertools

from legacy_crawler.injected.scripts import read_source
from tests.integration.rules.pagers import (
    NEXT,
    build_click_task,
    build_pager,
    group_results_by_path,
    list_page_numbers,
)

LINK = '<a id=next href="#">Next</a>'
FETCH = "fetch('/echo?' + Math.min(page + 1, last)).then((r) => r.text())"
SCHEDULER = """const channel = new MessageChannel(), jobs = [];
  channel.port1.onmessage = () => jobs.splice(0).forEach((job) => job());
  const schedule = (job) => jobs.push(job) === 1 && channel.port2.postMessage(0);"""

PAGER_IMPLEMENTATIONS = {
    "/xhr": build_pager("""next.onclick = () => {
      const request = new XMLHttpRequest();
      request.open("GET", "/echo?" + Math.min(page + 1, last));
      request.onload = () => show(request.responseText);
      request.send();
    };"""),
    "/slow-fetch": build_pager(f"""next.onclick = () => {{
      list.textContent = "Loading";
      {FETCH.replace("echo", "slow")}.then(show);
    }};"""),
    "/timer-then-fetch": build_pager(
        f"next.onclick = () => setTimeout(() => {FETCH}.then(show), 1100)"
    ),
    "/polling": build_pager("""next.onclick = () => {
      let pollCount = 0;
      const timer = setInterval(() => ++pollCount > 1 && (clearInterval(timer), advance()), 300);
    };"""),
    "/jsonp": build_pager("""next.onclick = () => document.head.append(Object.assign(
      document.createElement("script"), { src: "/jsonp.js?" + Math.random() }));"""),
    "/worker": build_pager("""const code = "onmessage = () => setTimeout(postMessage, 600, 0)";
      const worker = new Worker(URL.createObjectURL(new Blob([code])));
      worker.onmessage = advance;
      next.onclick = () => worker.postMessage(0);"""),
    "/reused-nodes": build_pager(f"""{SCHEDULER} next.onclick = () =>
      {FETCH}.then((text) => schedule(() => (list.firstChild.firstChild.data = page = +text)));"""),
    "/fade": build_pager("""next.onclick = () =>
      list.animate({ opacity: [1, 0] }, 600).finished.then(advance);"""),
    "/show-and-hide": build_pager("""list.innerHTML = "<li>1</li><li hidden>2</li><li hidden>3</li>";
      next.onclick = () => {
        page = Math.min(page + 1, last);
        [...list.children].forEach((item, index) => (item.hidden = index + 1 !== page));
      };"""),
    "/hash": build_pager("next.onclick = () => void advance();", LINK),
    "/script-link": build_pager("", '<a href="javascript:void advance()">Next</a>'),
    "/push-state": build_pager(
        "next.onclick = () => (advance(), history.pushState(0, '', '?page=' + page), false);", LINK
    ),
    "/delegated": build_pager(
        "document.onclick = ({ target }) => target.matches('b') && advance();", "<b>Next</b>"
    ),
    "/beside-a-clock": build_pager(f"""{SCHEDULER} setInterval(() => schedule(() => {{}}));
      next.onclick = () => {FETCH}.then((text) => schedule(() => show(text)));"""),
    "/mouse-down": build_pager("next.onmousedown = advance;"),
    "/late-pager": build_pager(
        f"""fetch("/slow?1").then(() => {{
          app.insertAdjacentHTML("beforeend", "{NEXT}");
          next.onclick = advance;
        }});""",
        controls="",
    ),
}
LAST_PAGE_BEHAVIOURS = {
    "/disabled": build_pager(
        "next.onclick = () => (show(page + 1), next.disabled = page === last);"
    ),
    "/hidden": build_pager(
        "next.onclick = () => (show(page + 1), next.hidden = page === last);", LINK
    ),
    "/aria": build_pager(
        "next.onclick = () => (show(page + 1), next.ariaDisabled = page === last);"
    ),
    "/no-more": build_pager(
        "next.onclick = () => (page < last ? advance() : (next.text = 'End'));", LINK
    ),
    "/wraps": build_pager("next.onclick = () => show((page % last) + 1);"),
    "/loops-back": build_pager("next.onclick = () => show(page < last ? page + 1 : 2);"),
}
BACKGROUND_SCRIPTS = {
    "/clock": "setInterval(() => (widget.textContent = performance.now()), 20);",
    "/frames": "(function onFrame() { widget.textContent = Math.random(); requestAnimationFrame(onFrame); })();",
    "/async-clock": """(async () => { for (;;) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      widget.textContent = Math.random();
    } })();""",
    "/framework-clock": f"""{SCHEDULER} widget.textContent = 0;
      setInterval(() => schedule(() => (widget.firstChild.data = Math.random())), 20);""",
    "/carousel": """widget.innerHTML = "<i>a</i><i hidden>b</i><i hidden>c</i>";
      let slide = 0;
      setInterval(() => {
        slide = (slide + 1) % 3;
        [...widget.children].forEach((item, index) => (item.hidden = index !== slide));
      }, 70);""",
    "/sliding": """widget.innerHTML = "<i style='transition: opacity 50ms'>a</i>";
      const slide = widget.firstChild;
      slide.ontransitionend = () => (slide.textContent = Math.random());
      setInterval(() => (slide.style.opacity = Math.random()), 150);""",
    "/restarted": """let timer;
      const tick = () => (widget.textContent = Math.random());
      const restart = () => (clearInterval(timer), (timer = setInterval(tick, 200)));
      restart();
      next.addEventListener("click", restart);""",
    "/ticker": """setInterval(async () =>
      (widget.innerHTML = `<b>${await (await fetch("/count")).text()}</b>`), 100);""",
    "/redrawn": """const draw = () => (show(page), (widget.innerHTML = `<b>${Math.random()}</b>`));
      setInterval(draw, 10);
      next.addEventListener("click", draw);""",
    "/counter": """let count = 0;
      const draw = () => (widget.innerHTML = `<b>${count} visitors</b>`);
      draw();
      next.addEventListener("click", () => {
        if (page === 2) tick = () => ((tick = null), count++, draw());
        draw();
      });
      var tick;
      setInterval(() => tick?.(), 5);""",
    "/stamped": "next.addEventListener('click', () => (widget.textContent = new Date().toJSON()));"
    "widget.textContent = new Date().toJSON();",
}


def crawl_pagers(site, crawl, pagers):
    def echo_query(request):
        return request.path.partition("?")[2]

    count = itertools.count()
    pager_site = site(
        {
            **pagers,
            "/echo": echo_query,
            "/slow": lambda request: {"body": echo_query(request), "delay": 0.8},
            "/jsonp.js": {"body": "advance()", "delay": 0.6},
            "/count": lambda _: str(next(count)),
        }
    )
    task = build_click_task([pager_site.build_url(path) for path in pagers], {"followText": "Next"})
    return group_results_by_path(crawl(task))


def test_simulated_clicks_follow_every_pager_implementation(site, crawl):
    assert crawl_pagers(site, crawl, PAGER_IMPLEMENTATIONS) == dict.fromkeys(
        PAGER_IMPLEMENTATIONS, list_page_numbers(3)
    )


def test_click_path_ends_at_the_last_page_state(site, crawl):
    assert crawl_pagers(site, crawl, LAST_PAGE_BEHAVIOURS) == dict.fromkeys(
        LAST_PAGE_BEHAVIOURS, list_page_numbers(3)
    )


def test_background_mutations_create_no_page_state(site, crawl):
    script = f"next.onclick = () => {FETCH}.then(show);"
    pagers = {
        path: build_pager(script + background_script, f"{NEXT}<p id=widget>")
        for path, background_script in BACKGROUND_SCRIPTS.items()
    }

    assert crawl_pagers(site, crawl, pagers) == dict.fromkeys(
        BACKGROUND_SCRIPTS, list_page_numbers(3)
    )


def test_pager_is_followed_when_it_shares_jquery_animation_timer_with_a_carousel(site, crawl):
    script = f"""(function slide() {{
      $(widget).fadeOut(100, () => $(widget).text(Math.random().toString(36)).fadeIn(100, slide));
    }})();
    next.onclick = () => $(list).fadeOut(250, () =>
      {FETCH}.then((n) => $(list).show() && show(n)));"""
    library = f"<script>{read_source('vendor/jquery.min.js')}</script>"
    page = build_pager(script, f"{NEXT}<p id=widget>first</p>{library}")

    assert crawl_pagers(site, crawl, {"/": page}) == {"/": list_page_numbers(3)}


def test_load_more_button_creates_a_page_state_of_the_next_level_for_each_click(site, crawl):
    script = "next.onclick = () => page < last && (list.innerHTML += `<li>${++page}</li>`);"
    shop = site({"/": build_pager(script, "<input id=next type=button value='Load more'>")})
    url = shop.build_url("/#top")

    result = crawl(build_click_task([url], {"followText": "load*", "label": "MORE"}))

    first, second, _ = result.records
    assert group_results_by_path(result) == {"/#top": ["1", "1,2", "1,2,3"]}
    assert [(r["depth"], r["label"]) for r in result.records[1:]] == [(1, "MORE"), (2, "MORE")]
    assert second["referrerId"] == first["id"]
    assert len(shop.get_requests("/")) == 1
