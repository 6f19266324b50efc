"""Which links each key of a level selects, and the order in which they are crawled."""

from collections import defaultdict

import pytest

from tests.support.crawling import get_path


def build_text_links(*names: str) -> str:
    return "".join(f'<a href="/{name.replace(" ", "-")}">{name}</a>' for name in names)


def build_url_links(*hrefs: str) -> str:
    return "".join(f'<a href="{href}">link</a>' for href in hrefs)


def build_paths(*names: str) -> list[str]:
    return [f"/{name.replace(' ', '-')}".replace(">", "%3E") for name in names]


NEXT_TEXTS = ("Next", "Next >", "Next Page", "Next Record", "Go To Next Page", "Go To Next Record")
LAST_TEXTS = ("Last", "Last >>", "Last Page", "Last Record", "Go To Last Page", "Go To Last Record")
CATEGORIES = ["/Category.php?id=1", "/Category.php?id=2"]
DETAILS = [f"/ProductDetails.php?id={number}" for number in (1, 2, 3)]
PRINTABLE = [f"{href}&print=1" for href in DETAILS]
ARTISTS = ["/artist/the_beatles", "/artist/radiohead"]
URL_TRANSFORMATION = """function (url, element) {
  if (element.className === "ad") return null;
  return url.replace(/^javascript:goto\\('(.*)'\\)$/, "$1");
}"""

# A level, the HTML that it applies to, and the expected paths, in order.
CASES = [
    ({"followText": "Next"}, build_text_links(*NEXT_TEXTS), build_paths("Next")),
    ({"followText": "Next*"}, build_text_links(*NEXT_TEXTS), build_paths(*NEXT_TEXTS[:4])),
    ({"followText": "*Next*"}, build_text_links(*NEXT_TEXTS, "Back"), build_paths(*NEXT_TEXTS)),
    (
        {"followInternal": True, "skipText": "Last"},
        build_text_links(*LAST_TEXTS),
        build_paths(*LAST_TEXTS[1:]),
    ),
    (
        {"followInternal": True, "skipText": "Last*"},
        build_text_links(*LAST_TEXTS),
        build_paths(*LAST_TEXTS[4:]),
    ),
    (
        {"followInternal": True, "skipText": "*Last*"},
        build_text_links(*LAST_TEXTS, "Back"),
        ["/Back"],
    ),
    ({"followUrl": "ProductDetails.php"}, build_url_links(*CATEGORIES, *DETAILS), DETAILS),
    (
        {"followUrl": "Details", "skipUrl": "&print="},
        build_url_links(*PRINTABLE, *DETAILS),
        DETAILS,
    ),
    (
        {"followUrl": "/Category.php; /ProductDetails.php"},
        build_url_links(*CATEGORIES, *DETAILS, *ARTISTS),
        CATEGORIES + DETAILS,
    ),
    ({"followUrl": "/artist/"}, build_url_links(*ARTISTS, "/artists"), ARTISTS),
    (
        {"followUrl": ["/CAFÉ/*/x", "a;b"]},
        build_url_links("/café/1/x", "/a", "/a;b"),
        ["/caf%C3%A9/1/x", "/a;b"],
    ),
    (
        {"followText": "next page (2)", "pageUrl": "http://127.0.0.1:9/never"},
        """<a href=/spaced> NEXT\n <b>page</b>&nbsp;(2)</a> <a href=/other>next page 2</a>
        <a href=/image><img alt="Next page (2)"></a>
        <map><area href=/area alt="Next page (2)"></map>""",
        ["/spaced", "/image", "/area"],
    ),
    (
        {"positions": ["#inside", "(//nav/a)[2]", "//footer", ".itself", "//p/a/@href"]},
        f"""<nav>{build_url_links("/no", "/second")}</nav> <a class=itself href=/itself></a>
        <footer>{build_url_links("/f1", "/f2")}</footer> <a href=/around><i id=inside></i></a>
        <p>{build_url_links("/attribute")}</p>""",
        ["/around", "/second", "/f1", "/f2", "/itself", "/attribute"],
    ),
    (
        {"urlTransformation": URL_TRANSFORMATION, "followUrl": "http*/target"},
        build_url_links("javascript:goto('/target/1')", "/else")
        + "<a class=ad href=/target/2>ad</a>",
        ["/target/1"],
    ),
    (
        {"urlFromOnclick": True, "followInternal": True},
        """<div onclick="track('/seen'); location.href = '/assigned'">a</div>
        <button onclick="window.open('opened', '_blank')">b</button>
        <a href=# onclick="go(3, 'item.php?id=3'); return false">c</a>
        <b onclick="dialog.open('help'); this.title.replace('a', 'b')">d</b>""",
        ["/assigned", "/opened", "/item.php?id=3"],
    ),
]
# Isolates the cases: each case page enqueues the next one, and other pages skip their links.
ENQUEUE_NEXT_CASE = """function pageFunction(context) {
  if (location.pathname !== "/case") return context.skipLinks();
  if (document.body.id) context.enqueuePage(location.origin + "/case?" + document.body.id);
}"""
KEY_BY_CASE = """function interceptRequest(context, request) {
  request.uniqueKey += " " + request.depth;
  return request;
}"""


@pytest.mark.parametrize("rendering", ["BROWSER", "HTML"])
def test_each_level_key_selects_expected_links(site, crawl, rendering):
    next_indexes = [*range(1, len(CASES)), ""]
    pages = {
        f"/case?{n}": f"<body id='{next_indexes[n]}'>{case[1]}" for n, case in enumerate(CASES)
    }
    levels = [level | {"label": str(n)} for n, (level, _, _) in enumerate(CASES)]

    result = crawl(
        {
            "startUrls": site(pages).build_url("/case?0"),
            "crawlingRules": {"levels": levels},
            "pageFunction": ENQUEUE_NEXT_CASE,
            "interceptRequest": KEY_BY_CASE,
            "maxParallelRequests": 1,
            "rendering": rendering,
        }
    )

    selected_paths = defaultdict(list)
    for record in result.records:
        if record["label"] and record["label"].isdigit():
            selected_paths[int(record["label"])].append(get_path(record["url"]))
    assert result.errors == {}
    assert selected_paths == {n: expected for n, (_, _, expected) in enumerate(CASES)}


def test_follow_internal_and_follow_external_compare_hosts(site, crawl):
    other_server = site({"/": "Elsewhere"}, host="127.0.0.2")
    server = site(
        {"/own": build_url_links("/own-2", other_server.build_url(), "mailto:a@example.com")}
    )
    server.pages["/"] = build_url_links("/own", other_server.build_url("/early"))
    levels = [{"followInternal": True}, {"followExternal": True}]

    result = crawl({"startUrls": server.build_url(), "crawlingRules": {"levels": levels}})

    assert [record["url"] for record in result.records] == [
        server.build_url(),
        server.build_url("/own"),
        other_server.build_url(),
    ]


def test_www_prefix_does_not_make_link_external(site, crawl):
    server = site({})
    bare_url, www_url, subdomain_url = (
        f"http://{name}localhost:{server.port}/" for name in ("", "www.", "sub.")
    )
    server.pages["/"] = build_url_links(www_url, subdomain_url)
    log_statement = (
        "function (context, request) { console.log('link', request.url, request.willLoad); "
    )

    result = crawl(
        {
            "startUrls": bare_url,
            "crawlingRules": {"levels": [{"followInternal": True}]},
            "interceptRequest": log_statement + "return request.depth ? null : request; }",
        }
    )

    assert f"link {www_url} true" in result.log
    assert f"link {subdomain_url} true" not in result.log


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("BREADTH_FIRST", "/ /first /a /b /aa /ab /ba /bb"),
        ("DEPTH_FIRST", "/ /first /a /aa /ab /b /ba /bb"),
    ],
)
def test_pages_are_crawled_in_configured_order_up_to_max_level(site, crawl, order, expected):
    names = ["", "a", "b", "aa", "ab", "ba", "bb"]
    server = site({f"/{name}": build_url_links(f"/{name}a", f"/{name}b") for name in names})
    page_function = """function (context) {
      context.enqueuePage({ url: location.origin + "/first", queuePosition: "FIRST" });
    }"""
    level = {"followInternal": True, "useForNextLevels": True}

    result = crawl(
        {
            "startUrls": server.build_url(),
            "crawlingRules": {"order": order, "maxLevel": 3, "levels": [level]},
            "pageFunction": page_function,
            "maxParallelRequests": 1,
        }
    )

    assert result.paths == expected.split()


def test_level_inherits_from_nearest_use_for_next_levels(site, crawl):
    def serve_two_links(request):
        return "".join(f'<a href="{request.path}{name}">{name}</a>' for name in "ab")

    expected_paths = ["/", "/a", "/ab", "/aba", "/abaa"]
    levels = [
        {"followText": "a", "useForNextLevels": True, "label": "A"},
        {"followText": "b"},
        {"label": "OWN"},
    ]

    result = crawl(
        {
            "startUrls": site(dict.fromkeys(expected_paths[:-1], serve_two_links)).build_url(),
            "crawlingRules": {"levels": levels},
        }
    )

    assert result.paths == expected_paths
    assert [record["label"] for record in result.records[1:]] == ["A", None, "OWN", "A"]


def test_rules_combine_with_pseudo_urls_robots_txt_and_intercept_request(site, crawl):
    links = build_url_links(
        "/rule", "/rule", "/rule/private", "/rule/dropped", "/purl", "/purl/skipped"
    )
    server = site({"/": links, "/robots.txt": "User-agent: *\nDisallow: /rule/private"})

    result = crawl(
        {
            "startUrls": server.build_url(),
            "crawlPurls": server.build_url("/purl[.*]"),
            "clickableElementsSelector": "a",
            "crawlingRules": {"levels": [{"followUrl": "/rule", "skipUrl": "skipped"}]},
            "interceptRequest": "(_, request) => /dropped/.test(request.url) ? null : request",
        }
    )

    assert sorted(result.paths) == ["/", "/purl", "/rule"]
