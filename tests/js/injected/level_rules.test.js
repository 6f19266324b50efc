import assert from "node:assert/strict";
import { test } from "node:test";

import { findOnclickUrl } from "../../../legacy_crawler/injected/js/links/elements.js";
import { Visit } from "../../../legacy_crawler/injected/js/visit.js";
import {
  buildConfig,
  buildFactorySource,
  buildParameters,
  createLink,
  createWindow,
} from "./support.js";

const LINKS = [
  createLink("https://shop.test/caf%C3%A9", "  Next\n page "),
  createLink("https://www.shop.test/cart", "Cart"),
  createLink("https://other.test/", "Partner"),
  createLink("mailto:sales@shop.test", "Mail"),
];

/** `patterns` maps a rule's key, which is also its name, to its regular expression. */
function createVisit(patterns, levelFields = {}) {
  const rules = Object.entries(patterns).map(([key, pattern]) => ({ key, name: key, pattern }));
  const config = buildConfig({ levels: [{ rules, ...levelFields }] });
  return new Visit(config, buildParameters({ level: 0, label: "NEXT" }), createWindow(LINKS));
}

function findMatchedIndexes(patterns) {
  return createVisit(patterns)
    .rules.findMatches()
    .map(({ element }) => LINKS.indexOf(element));
}

test("followText matches the collapsed text in any letter case", () => {
  assert.deepEqual(findMatchedIndexes({ followText: "^next PAGE$" }), [0]);
});

test("followUrl matches the encoded and the decoded URL", () => {
  assert.deepEqual(findMatchedIndexes({ followUrl: "café" }), [0]);
  assert.deepEqual(findMatchedIndexes({ followUrl: "%C3" }), [0]);
});

test("followInternal and followExternal ignore www and match only HTTP URLs", () => {
  assert.deepEqual(findMatchedIndexes({ followInternal: "" }), [0, 1]);
  assert.deepEqual(findMatchedIndexes({ followExternal: "" }), [2]);
});

test("a skip rule rejects a link that a follow rule selects", () => {
  const { rules, linkFilter } = createVisit({
    followInternal: "",
    skipUrl: "/cart",
    skipText: "Unused",
  });
  rules.enableSkipRules();

  rules.findMatches().forEach((match) => rules.addLink(match));

  const { links, skips } = linkFilter.drainReport();
  assert.deepEqual(
    links.map(({ url, label }) => [url, label]),
    [[LINKS[0].href, "NEXT"]],
  );
  assert.deepEqual(
    skips.map(({ reason, rule, count }) => [reason, rule, count]),
    [
      ["NO_MATCHING_RULE", undefined, 2],
      ["SKIP_RULE", "skipUrl", 1],
    ],
  );
  assert.deepEqual([...rules.matchedRuleNames], ["followInternal", "skipUrl"]);
});

test("urlTransformation replaces or drops a URL, and keeps it when it throws", () => {
  const urlTransformation = buildFactorySource((url) => {
    if (url.includes("cart")) throw new Error("invalid");
    return url.includes("caf") ? "../menu" : null;
  });
  const { rules, linkFilter } = createVisit({ followInternal: "" }, { urlTransformation });

  assert.deepEqual(
    rules.findMatches().map(({ url }) => url),
    ["https://shop.test/menu", LINKS[1].href],
  );
  assert.partialDeepStrictEqual(linkFilter.drainReport(), {
    skips: [{ reason: "DROPPED_BY_URL_TRANSFORMATION", count: 2 }],
    errors: ["urlTransformation failed: Error: invalid"],
  });
});

test("findOnclickUrl prefers a navigation, then a literal that looks like a URL", () => {
  for (const [onclick, expected] of [
    ["track('/event'); location.href = 'page2'", "https://shop.test/list/page2"],
    ["window.open(`/popup`)", "https://shop.test/popup"],
    ["menu.open('top'); show('item.html?id=1')", "https://shop.test/list/item.html?id=1"],
    [String.raw`go("\/a\/b")`, "https://shop.test/a/b"],
    ["alert('Hello')", null],
  ]) {
    assert.equal(findOnclickUrl(createLink("", "", { onclick })), expected);
  }
});
