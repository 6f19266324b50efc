"""The /console/samples routes, which describe a sample page to the rules wizard."""

import base64

import pytest

from tests.support.site import Site

PAGE = """<!doctype html><title>Sample</title>
<script>JSON.stringify = Array.prototype.map = () => { throw new Error("overwritten") }</script>
<script>onclick = () => fetch("/vote", { method: "POST" })</script>
<nav class="top"><a href="/a" class="active">A</a> <a href="/b">B</a> <a href="/c">C</a></nav>
<nav class="legal"><a href="/terms">Terms</a> <a href="/hidden" hidden>Hidden</a></nav>
<table id="offers">
  <tr class="odd"><td><a href="/item/1">Item 1</a><td><a href="/seller/1">Seller 1</a>
  <tr class="even"><td><a href="/item/2">Item 2</a><td><a href="/seller/2">Seller 2</a>
  <tr class="odd"><td><a href="/item/3?print=1">Item 3</a><td><a href="/seller/3">Seller 3</a>
</table>
<p class="price css-1x2y3z">12 €</p>
<button class="more" style="margin-top: 2000px">More</button>"""


class SamplePageClient:
    def __init__(self, server, website):
        self.server, self.website = server, website
        self.page = server.post("/console/samples", {"input": {}, "url": website.build_url()}).data
        self.texts = [element["text"] for element in self.page["elements"]]

    def post_query(self, endpoint, **body):
        return self.server.post(f"/console/samples/{self.page['id']}/{endpoint}", body)

    def click_elements(self, *texts, positions=(), **rules):
        for text in texts:
            level = rules | {"positions": positions}
            positions = self.post_query(
                "positions", element=self.texts.index(text), rules=level
            ).data
        return positions

    def get_followed_texts(self, fields=None, **level):
        task = (fields or {}) | {"crawlingRules": {"levels": [level]}}
        decisions = self.post_query("verdicts", input=task).data["verdicts"]
        elements = [decision["element"] for decision in decisions if decision["followed"]]
        return [None if element is None else self.texts[element] for element in elements]


@pytest.fixture(scope="module")
def picker(server):
    with Site({"/": PAGE}, "127.0.0.1", None) as website:
        yield SamplePageClient(server, website)


def test_link_evaluation_dispatches_no_clicks(picker):
    fields = {"clickableElementsSelector": "a", "crawlPurls": ["http://[.*]/terms"]}
    assert picker.get_followed_texts(fields) == ["Terms"]
    assert picker.website.get_requests("/vote") == []


def test_sample_has_full_page_screenshot_and_bounding_boxes(picker):
    assert base64.b64decode(picker.page["picture"])[8:12] == b"WEBP"
    button = picker.page["elements"][-1]
    assert (button["kind"], button["text"]) == ("control", "More")
    assert 2000 < button["box"][1] < picker.page["height"]
    assert "Hidden" not in picker.texts


@pytest.mark.parametrize(
    ("clicked_texts", "expected_positions"),
    [
        (["B"], ["nav.top > a:nth-of-type(2)"]),
        (["B", "B"], []),
        (["A", "B"], ["nav.top > a"]),
        (["A", "B", "C"], ['nav.top > a:not([href="/c"])']),
        (["A", "B", "C", "C"], ["nav.top > a"]),
        (["A", "B", "C", "A"], ["nav.top > a:nth-of-type(2)"]),
        (["Terms", "A", "C"], ["nav.legal > a:nth-of-type(1)", "nav.top > a"]),
        (["Item 1", "Item 2"], ["table#offers > tbody > tr > td:nth-of-type(1) > a"]),
    ],
)
def test_click_sequence_produces_expected_positions(picker, clicked_texts, expected_positions):
    assert picker.click_elements(*clicked_texts) == expected_positions


def test_clicked_link_is_excluded_from_xpath_position(picker):
    positions = picker.click_elements("B", positions=["//nav[@class='top']"])
    assert picker.get_followed_texts(positions=positions) == ["A", "C"]


def test_button_is_selectable_with_simulate_click(picker):
    positions = picker.click_elements("More", simulateClick=True)
    assert positions == ["button.more"]
    assert picker.get_followed_texts(positions=positions, simulateClick=True) == ["More"]


def test_link_decisions_apply_all_task_rules(picker):
    assert picker.get_followed_texts(followText="item*", skipUrl="print=") == ["Item 1", "Item 2"]
    assert picker.get_followed_texts(positions="nav.legal") == ["Terms", None]
    legacy = {"clickableElementsSelector": "a", "crawlPurls": ["http://[.*]/seller/[[12]]"]}
    assert picker.get_followed_texts(legacy, skipText="*1") == ["Seller 2"]
    script = "function (url) { return url.endsWith('/a') ? url : null; }"
    assert picker.get_followed_texts(followInternal=True, urlTransformation=script) == ["A"]


def test_content_selector_omits_generated_class_names(picker):
    assert picker.post_query("selector", element=picker.texts.index("12 €")).data == "p.price"


def test_invalid_selector_sample_id_or_url_returns_error(server, picker):
    response = picker.post_query(
        "verdicts", input={"crawlingRules": {"levels": [{"positions": "a["}]}}
    )
    assert "not a valid selector" in response.json["error"]["message"]
    assert server.post("/console/samples/gone/selector", {"element": 0}).status == 404
    assert server.post("/console/samples", {"input": {}, "url": "shop"}).status == 400


def test_sample_load_failure_returns_crawler_error(server, site):
    website = site({"/": {"status": 500}})
    response = server.post("/console/samples", {"input": {}, "url": website.build_url()})
    assert response.status == 400
    assert "500" in response.json["error"]["message"]
