"""The site and the tasks of the stored runs. Stored runs resume against them, so only add to them."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.proxies import HttpProxy
from tests.support.site import Site

ORIGIN = "http://shop.test"
THROTTLED_URL = "http://busy.test/throttled"
PRODUCT_COUNT = 14
BLOCKED_SECONDS = 600

PAGE_FUNCTION = """function (context) {
    const heading = document.querySelector("h1").textContent;
    if (heading === "Broken") throw new Error("no price");
    if (heading === "Home") context.saveSnapshot("home");
    const result = { heading, referrer: context.request.referrer?.url ?? null };
    if (heading !== "Reviews 2") return result;
    context.willFinishLater();
    fetch("/reviews.json").then(() => context.finish(result));
}"""

PAGER = """<h1>Reviews 1</h1><button class="next">Next</button><script>
let number = 1;
document.querySelector("button").onclick = () => {
    if (number < 3) document.querySelector("h1").textContent = `Reviews ${++number}`;
};
</script>"""

BASE_TASK = {"randomWaitBetweenRequests": 0, "pageFunction": PAGE_FUNCTION}
LINK_RULES = {"levels": [{"positions": ["a"], "label": "LINKED"}]}

TASKS = {
    "finished": BASE_TASK | {"startUrls": [f"{ORIGIN}/"], "crawlingRules": LINK_RULES},
    "interrupted": BASE_TASK
    | {
        "startUrls": [f"{ORIGIN}/catalog"],
        "clickableElementsSelector": "input[type=submit]",
        "crawlPurls": [{"key": "ORDER", "value": f"{ORIGIN}/order"}],
        "crawlingRules": {
            "levels": [
                {"positions": ["a"], "label": "LINKED"},
                {"positions": ["button.next"], "simulateClick": True, "useForNextLevels": True},
            ]
        },
    },
    "provisional": BASE_TASK
    | {
        "startUrls": [f"{ORIGIN}/products"],
        "crawlingRules": LINK_RULES,
        "rendering": "AUTO",
        "maxParallelRequests": 1,
    },
    "saved": BASE_TASK
    | {"startUrls": [f"{ORIGIN}/form"], "cookiesPersistence": "OVER_CRAWLER_RUNS"},
}


def build_list_page(heading: str, *urls: str) -> str:
    return f"<h1>{heading}</h1>" + "".join(f'<a href="{url}">Link</a>' for url in urls)


def build_pages(*, is_blocking: bool) -> dict:
    """With `is_blocking`, some responses never arrive, so that a crawl can be killed half done."""
    blocked = {"delay": BLOCKED_SECONDS if is_blocking else 0}
    products = {f"/product/{n}": f"<h1>Product {n} – café</h1>" for n in range(PRODUCT_COUNT)}
    throttled = {"status": 429, "headers": {"Retry-After": str(BLOCKED_SECONDS)}}
    return products | {
        "/": build_list_page("Home", "/product/0", "/broken", "/missing", "/empty"),
        "/broken": "<h1>Broken</h1>",
        "/missing": {"status": 404, "body": "<h1>Not found</h1>"},
        "/empty": {"status": 500},
        "/catalog": build_list_page(
            "Catalog", "/broken", THROTTLED_URL, "/form", "/reviews", "/product/0"
        ),
        "/throttled": throttled if is_blocking else "<h1>Throttled</h1>",
        "/form": {
            "headers": {"Set-Cookie": "cart=42"},
            "body": '<h1>Form</h1><form method="post" action="/order">'
            '<input name="size" value="L"><input type="submit"></form>',
        },
        "/order": lambda request: (
            blocked | {"body": f"<h1>Order {request.body} for {request.cookies.get('cart')}</h1>"}
        ),
        "/reviews": PAGER,
        "/reviews.json": blocked | {"body": "{}"},
        "/products": build_list_page("Products", *products),
        "/product/10": blocked | {"body": products["/product/10"]},
    }


class SiteProxy(HttpProxy):
    """Forwards the stored host names to `site`, so that no stored URL depends on a port."""

    def __init__(self, site: Site) -> None:
        super().__init__(hosts={"shop.test": site.host, "busy.test": site.host})
        self._site_port = site.port

    def connect(self, host, port, user):
        return super().connect(host, self._site_port, user)


@contextmanager
def serve_site(*, is_blocking: bool = False) -> Iterator[tuple[Site, dict]]:
    """Yield the site, and the task fields that route a crawl to it. They may change on resume."""
    pages = build_pages(is_blocking=is_blocking)
    with Site(pages, "127.0.0.1", None) as site, SiteProxy(site) as proxy:
        yield site, {"proxyConfiguration": {"proxyUrls": [proxy.build_url()]}}
