"""An exception in a callback is logged at once, and a timeout's `errorInfo` gives its cause."""

import pytest

TIMEOUT_ERROR = "The page function did not finish within pageFunctionTimeout (1000 ms)"
PAGE = """<button onclick="siteFunction()"></button> <i onclick="rejectLater()"></i> <script>
  async function rejectLater() { siteFunction(); }
  setInterval(() => siteFunction(), 50);
</script>"""
PAGE_FUNCTION = """function (context) {
  const $ = context.jQuery, name = location.pathname.slice(1);
  const fail = () => { throw new Error(name); };
  const cases = {
    timer: () => setInterval(fail, 10),
    string: () => setTimeout(() => { throw name; }),
    ajax: () => $.get("/data", fail),
    promise: () => fetch("/data").then(fail),
    asyncTimer: () => setTimeout(async () => fail(), 100),
    getScript: () => $.getScript("/missing.js", context.finish),
    otherOrigin: () => $.getScript(context.customData + "?key=1", context.finish),
    element: () => document.head.append(Object.assign(document.createElement("script"), { src: "/added.js" })),
    site: () => setTimeout(() => document.querySelectorAll("button, i").forEach((e) => e.click())),
    recovered: () => [fail, context.finish].forEach((callback) => setTimeout(callback)),
  };
  context.willFinishLater();
  cases[name]();
}"""


@pytest.mark.parametrize("rendering", ["BROWSER", "HTML"])
def test_timeout_quotes_only_the_causes_on_its_own_page(site, crawl, rendering):
    shop, other_script = site({"/data": "{}"}), site({}).build_url("/library.js")
    is_rendered = rendering == "BROWSER"
    unrendered_reason = " (a page that is not rendered loads no script element)"
    logged_causes = {
        **{
            name: f"Uncaught Error: {name} (at pageFunction:3)"
            for name in ("timer", "ajax", "promise", "asyncTimer")
        },
        "string": f"Uncaught string{' (at pageFunction:6)' if is_rendered else ''}",
        "getScript": f"The script {shop.build_url('/missing.js')} failed to load (status 404)",
        "otherOrigin": f"The script {other_script} failed to load"
        + ("" if is_rendered else unrendered_reason),
    }
    element_cause = f"The script {shop.build_url('/added.js')} failed to load" + (
        " (status 404)" if is_rendered else unrendered_reason
    )
    names = [*logged_causes, "element", "site", "recovered"]
    shop.pages |= {f"/{name}": PAGE for name in names}

    result = crawl(
        {
            "startUrls": [shop.build_url(f"/{name}") for name in names],
            "rendering": rendering,
            "pageFunction": PAGE_FUNCTION,
            "pageFunctionTimeout": 1000,
            "customData": other_script,
        }
    )

    causes = logged_causes | {"element": element_cause}
    expected_errors = {f"/{name}": f"{TIMEOUT_ERROR}. {cause}" for name, cause in causes.items()}
    assert result.errors == expected_errors | {"/site": TIMEOUT_ERROR}
    for name, cause in (logged_causes | {"recovered": "Uncaught Error: recovered"}).items():
        assert result.log.count(f"{shop.build_url(f'/{name}')}: {cause}") == 1
    assert "siteFunction" not in result.log
