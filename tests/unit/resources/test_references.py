"""Documents built at random from known fragments reference exactly those fragments' resources."""

import random

import pytest

from legacy_crawler.net.http_client import HttpResponse
from legacy_crawler.resources.references import find_html_references, find_stylesheet_references

BASE_URL = "http://site.test/directory/"
CSS = {
    "a { background: url(NAME) }": ["Image"],
    "a{background:URL( 'NAME' ),url(#local)}": ["Image"],
    'a { cursor: url("NAME#part") }': ["Image"],
    "a { background: url(\\2e /NAME) }": ["Image"],
    "@import 'NAME' screen;": ["Stylesheet"],
    '@import"NAME";': ["Stylesheet"],
    "@import url(NAME);": ["Stylesheet"],
    "@font-face { src: local('x'), url(NAME) format('woff2') }": ["Font"],
    "/* url(NAME) ' */": [],
    "a::after { content: 'url(NAME) /* \\' ' }": [],
    "@namespace svg url(NAME);": [],
    "a { background: url(\"data:image/svg+xml,<a fill='url(NAME)'/>\"), url() }": [],
    "a { color: my-url(NAME) }": [],
}
HTML = {
    "<script src=NAME></script>": ["Script"],
    "<SCRIPT TYPE=Module SRC=' NAME '></SCRIPT>": ["Script"],
    "<link rel='alternate Stylesheet' href=NAME>": ["Stylesheet"],
    "<link rel=preload as=font href=NAME crossorigin>": ["Font"],
    "<link rel='shortcut icon' href=NAME>": ["Image"],
    "<img src=NAME>": ["Image"],
    "<img srcset='NAME 1x,NAME 2x'>": ["Image", "Image"],
    "<img srcset=' NAME, NAME 200w , data:,x 3x'>": ["Image", "Image"],
    "<picture><source srcset=NAME></picture>": ["Image"],
    "<input type=image src=NAME>": ["Image"],
    "<video poster=NAME></video>": ["Image"],
    "<iframe src=NAME></iframe>": ["Document"],
    "<p style='background: URL(&quot;NAME&quot;)'>": ["Image"],
    "<script type=text/template src=NAME></script>": [],
    "<script nomodule src=NAME></script>": [],
    "<script>'<img src=NAME>'</script>": [],
    "<noscript><img src=NAME></noscript>": [],
    "<template><p style='background: url(NAME)'></p></template>": [],
    "<textarea><img src=NAME></textarea>": [],
    "<!-- <img src=NAME> -->": [],
    "<link rel=canonical href=NAME><a href=NAME>link</a>": [],
    "<iframe src=NAME srcdoc=text></iframe>": [],
    "<img src=''><img src='#'><img src=javascript:NAME><img src='http://['>": [],
} | {f"<style>{css}</style>": types for css, types in CSS.items()}


def build_response(body, content_type="text/html"):
    return HttpResponse(f"{BASE_URL}page", 200, [("Content-Type", content_type)], body)


def build_random_document(rng, fragments):
    text, expected = "", []
    for fragment in rng.choices(list(fragments), k=8):
        names = [f"{rng.getrandbits(40)}{rng.choice(['.x', ',y', '?z=1'])}" for _ in "12"]
        text += fragment.replace("NAME", names[0], 1).replace("NAME", names[1])
        expected += [
            (BASE_URL + name, resource_type)
            for name, resource_type in zip(names, fragments[fragment], strict=False)
        ]
    return text, expected


@pytest.mark.parametrize(
    ("find_references", "fragments"),
    [(find_html_references, HTML), (find_stylesheet_references, CSS)],
)
def test_exactly_the_referenced_resources_are_found(find_references, fragments):
    rng = random.Random(6)
    for _ in range(300):
        text, expected = build_random_document(rng, fragments)

        references = [
            (reference.url, reference.type)
            for reference in find_references(build_response(text.encode()))
        ]

        assert sorted(references) == sorted(expected), text


@pytest.mark.parametrize(
    ("find_references", "fragments"),
    [(find_html_references, HTML), (find_stylesheet_references, CSS)],
)
def test_malformed_documents_yield_only_http_urls(find_references, fragments):
    rng = random.Random(6)
    for _ in range(1000):
        body = bytearray(build_random_document(rng, fragments)[0].encode())
        for _ in range(10):
            body[rng.randrange(len(body))] = rng.choice(b"\0\xff\\'\"()<>/*d8")

        references = find_references(build_response(bytes(body[: rng.randrange(len(body))])))

        assert all(reference.url.startswith("http://") for reference in references)


def test_urls_are_resolved_with_page_base_and_charset():
    page = "<base target=x><base href=/other/><img src='é.png?q=é'>".encode("latin-1")

    (references,) = find_html_references(build_response(page, "text/html; charset=iso-8859-1"))

    assert references.url == "http://site.test/other/%C3%A9.png?q=%E9"
