"""A small shop to try the crawler on. Run `python examples/shop.py`, then crawl a task here."""

import argparse
import json
import re
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

ASSETS_DIRECTORY = Path(__file__).with_name("shop_assets")
PAGE_SIZE = 4
CREDENTIALS = {"username": "demo", "password": "open-sesame"}
ROBOTS_TXT = "User-agent: *\nDisallow: /private/\n"


@dataclass(frozen=True)
class Product:
    number: int
    category: str
    name: str

    @property
    def price(self) -> float:
        return 12.5 + self.number * 17 % 60

    @property
    def in_stock(self) -> bool:
        return self.number % 5 != 0


CATALOGUE = {
    "kitchen": "Oak Board, Copper Kettle, Linen Apron, Stone Mortar, Enamel Jug, Steel Whisk",
    "garden": "Clay Pot, Copper Trowel, Willow Basket, Oak Bird Box, Jute Twine, Watering Can",
    "study": "Brass Lamp, Linen Notebook, Oak Bookend, Glass Inkwell, Cork Board, Felt Desk Mat",
}
NAMES = [(category, name) for category, names in CATALOGUE.items() for name in names.split(", ")]
PRODUCTS = {str(n): Product(n, *entry) for n, entry in enumerate(NAMES, start=1)}
REVIEW_TEXTS = ["Does the job.", "Better than the picture.", "Used every day since it came."]
REVIEWS = [
    {"product": product.name, "stars": 3 + n % 3, "text": REVIEW_TEXTS[n % 3]}
    for n, product in enumerate(list(PRODUCTS.values())[:10])
]
ARTICLES = {
    "about": ("About us", "We sell a few plain things that last, and mend them when they break."),
    "delivery": ("Delivery", "Orders leave within two working days, packed in paper and card."),
    "care": ("Caring for oak", "Wipe it dry after use, and rub in a little oil once a month."),
}
ORDERS = {"1001": ["1", "3"], "1002": ["13"]}


@dataclass(frozen=True)
class Request:
    fields: dict[str, str]
    """The query string and the form's body."""
    cookies: dict[str, str]


@dataclass(frozen=True)
class Response:
    body: str
    content_type: str = "text/html"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def render_links(targets: Iterable[tuple[str, str]]) -> str:
    return " ".join(f'<a href="{href}">{text}</a>' for href, text in targets)


def render_page(title: str, content: str, status: int = 200, cookie: str | None = None) -> Response:
    article_links = render_links((f"/articles/{a}", t) for a, (t, _) in ARTICLES.items())
    body = f"""<!doctype html>
<html lang="en">
<head>
  <meta name="viewport" content="width=device-width">
  <title>{title} | Oak &amp; Linen</title>
  <link rel="stylesheet" href="/static/shop.css">
  <link rel="icon" href="/images/1.svg">
  <script src="/private/visits.js" async></script>
</head>
<body>
  <header>
    <a class="brand" href="/">Oak &amp; Linen</a>
    <nav class="categories">{render_links((f"/category/{c}", c.title()) for c in CATALOGUE)}</nav>
    <nav class="more">{render_links([("/reviews", "Reviews"), ("/members", "Members")])}</nav>
    <form id="search" method="post" action="/search">
      <input name="q" aria-label="Search" placeholder="Search"> <button>Go</button>
    </form>
  </header>
  <main><h1>{title}</h1>{content}</main>
  <footer>
    <nav class="articles">{article_links}</nav>
  </footer>
</body>
</html>"""
    return Response(body, status=status, headers={"Set-Cookie": cookie} if cookie else {})


def build_redirect(location: str, **headers: str) -> Response:
    return Response("", status=303, headers={"Location": location, **headers})


def build_json_response(value: object) -> Response:
    return Response(json.dumps(value), "application/json")


def render_product_cards(products: Iterable[Product]) -> str:
    items = "".join(
        f'<li><a href="/product/{p.number}"><img src="/images/{p.number}.svg" alt="">{p.name}</a>'
        for p in products
    )
    return f'<ul class="products">{items}</ul>'


def paginate_items(items: list, request: Request) -> tuple[list, int | None]:
    """Return the items of the requested page, and the next page's number if there is one."""
    page_parameter = request.fields.get("page", "")
    number = int(page_parameter) if re.fullmatch(r"[1-9]\d{0,5}", page_parameter) else 1
    end = number * PAGE_SIZE
    return items[end - PAGE_SIZE : end], number + 1 if end < len(items) else None


def render_home_page() -> Response:
    broken_image = '<img class="banner" src="/images/sale.png" alt="Spring sale">'
    return render_page(
        "Plain things that last", render_product_cards(list(PRODUCTS.values())[::5]) + broken_image
    )


def render_category_page(category: str, request: Request) -> Response:
    page_items, next_page = paginate_items(
        [p for p in PRODUCTS.values() if p.category == category], request
    )
    pager = f'<a class="next" href="?page={next_page}">Next</a>' if next_page else ""
    return render_page(category.title(), render_product_cards(page_items) + pager)


def render_product_page(product: Product) -> Response:
    return render_page(
        product.name,
        f"""<img class="photo" src="/images/{product.number}.svg" alt="{product.name}">
        <p>For the <a class="category" href="/category/{product.category}">{product.category}</a>.
        <p class="stock">{"In stock" if product.in_stock else "Sold out"}</p>
        <p class="price" data-product="{product.number}"></p>
        <script src="/static/price.js"></script>""",
    )


def render_product_image(product: Product) -> Response:
    hue = product.number * 47 % 360
    return Response(
        f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 30">
        <rect width="40" height="30" fill="hsl({hue} 35% 86%)"/>
        <rect x="12" y="7" width="16" height="16" rx="{product.number % 9}"
              fill="hsl({hue} 30% 52%)"/></svg>""",
        "image/svg+xml",
    )


def render_review_list(request: Request) -> str:
    page_items, next_page = paginate_items(REVIEWS, request)
    items = "".join(
        '<li class="review" data-stars="{stars}"><b>{product}</b> <q>{text}</q>'.format(**review)
        for review in page_items
    )
    pager = f'<button class="next" data-page="{next_page}">Next</button>' if next_page else ""
    return f"<ul>{items}</ul>{pager}"


def render_reviews_page(request: Request) -> Response:
    script = '<script src="/static/reviews.js"></script>'
    return render_page("Reviews", f'<div id="reviews">{render_review_list(request)}</div>{script}')


def render_search_page(request: Request) -> Response:
    query = request.fields.get("q", "")
    matches = [p for p in PRODUCTS.values() if query.lower() in p.name.lower()]
    return render_page(
        "Search",
        f'<p>Results for <q id="query">{escape(query)}</q></p>{render_product_cards(matches)}',
    )


def render_login_page() -> Response:
    token = secrets.token_hex(16)
    username, password = CREDENTIALS["username"], CREDENTIALS["password"]
    form = f"""<form id="login" method="post" action="/session">
      <input type="hidden" name="csrf" value="{token}">
      <label>Username <input name="username" placeholder="{username}"></label>
      <label>Password <input name="password" type="password" placeholder="{password}">
      </label>
      <button>Log in</button>
    </form>"""
    return render_page("Log in", form, cookie=f"csrf={token}; Path=/; HttpOnly")


def handle_login(request: Request, sessions: set[str]) -> Response:
    if "csrf" not in request.cookies or request.fields.get("csrf") != request.cookies["csrf"]:
        return render_page(
            "This form has expired", render_links([("/login", "Start again")]), status=403
        )
    if not CREDENTIALS.items() <= request.fields.items():
        return render_page(
            "Wrong username or password", render_links([("/login", "Try again")]), status=403
        )
    session = secrets.token_hex(16)
    sessions.add(session)
    return build_redirect("/members", **{"Set-Cookie": f"session={session}; Path=/; HttpOnly"})


def render_members_page(path: list[str]) -> Response:
    match path:
        case []:
            orders = render_links(
                (f"/members/orders/{number}", f"Order {number}") for number in ORDERS
            )
            return render_page("Your orders", f'<nav class="orders">{orders}</nav>')
        case ["orders", number] if number in ORDERS:
            return render_page(
                f"Order {number}", render_product_cards(PRODUCTS[n] for n in ORDERS[number])
            )
    return render_not_found()


def serve_asset(name: str) -> Response:
    content_type = "text/css" if name.endswith(".css") else "text/javascript"
    headers = {"Cache-Control": "max-age=3600"}
    return Response((ASSETS_DIRECTORY / name).read_text(), content_type, headers=headers)


def render_not_found() -> Response:
    return render_page("Not found", "<p>There is no such page.</p>", status=404)


def route_request(method: str, path: str, request: Request, sessions: set[str]) -> Response:  # noqa: C901
    match method, *filter(None, path.split("/")):
        case ["GET"]:
            return render_home_page()
        case "GET", "category", category if category in CATALOGUE:
            return render_category_page(category, request)
        case "GET", "product", number if number in PRODUCTS:
            return render_product_page(PRODUCTS[number])
        case "GET", "api", "price", number if number in PRODUCTS:
            return build_json_response({"price": PRODUCTS[number].price})
        case "GET", "images", name if name.removesuffix(".svg") in PRODUCTS:
            return render_product_image(PRODUCTS[name.removesuffix(".svg")])
        case "GET", "reviews":
            return render_reviews_page(request)
        case "GET", "api", "reviews":
            return build_json_response({"html": render_review_list(request)})
        case "POST", "search":
            return render_search_page(request)
        case "GET", "articles", name if name in ARTICLES:
            title, text = ARTICLES[name]
            return render_page(title, f"<p>{text}</p>")
        case "GET", "login":
            return render_login_page()
        case "POST", "session":
            return handle_login(request, sessions)
        case "GET", "members", *rest:
            logged_in = request.cookies.get("session") in sessions
            return render_members_page(rest) if logged_in else build_redirect("/login")
        case "GET", "static", "shop.css" | "price.js" | "reviews.js" as name:
            return serve_asset(name)
        case "GET", "private", "visits.js":
            return serve_asset("visits.js")
        case "GET", "robots.txt":
            return Response(ROBOTS_TXT, "text/plain")
    return render_not_found()


class Shop(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), ShopHandler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.sessions: set[str] = set()


class ShopHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Shop

    def handle(self) -> None:
        with suppress(ConnectionError):  # Browsers reset idle connections.
            super().handle()

    def log_message(self, *_: object) -> None:
        """Disable the access log, which would interleave with the crawler's output."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        cookies = SimpleCookie(self.headers.get("Cookie", ""))
        request = Request(
            fields=dict(parse_qsl(url.query) + parse_qsl(form)),
            cookies={name: cookie.value for name, cookie in cookies.items()},
        )
        response = route_request(self.command, url.path, request, self.server.sessions)
        body = response.body.encode()
        self.send_response(response.status)
        self.send_header("Content-Type", f"{response.content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET


@contextmanager
def serve_shop(port: int = 0) -> Iterator[str]:
    """Serve the shop in the background, on a free port by default, and yield its origin."""
    with Shop(port) as shop:
        threading.Thread(target=shop.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield shop.origin
        finally:
            shop.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    with serve_shop(parser.parse_args().port) as origin, suppress(KeyboardInterrupt):
        print(f"The shop is at {origin} until Ctrl-C", flush=True)
        threading.Event().wait()
