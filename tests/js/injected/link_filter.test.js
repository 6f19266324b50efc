import assert from "node:assert/strict";
import { test } from "node:test";

import { LinkFilter } from "../../../legacy_crawler/injected/js/links/link_filter.js";
import { buildConfig, buildFactorySource, createLink, SeededRandom } from "./support.js";

const PRODUCT_URL = "http://a.test/p/1";

function createFilter({ interceptRequest, ...overrides } = {}) {
  const config = buildConfig({
    purls: [["http://a.test/p/", "^http://a\\.test/p/", "PRODUCT"]],
    interceptRequest: interceptRequest ? buildFactorySource(interceptRequest) : null,
    ...overrides,
  });
  return new LinkFilter(config, { request: { id: "page", depth: 2 } }, {});
}

/** Returns the report as Python receives it. A candidate may be only a URL. */
function filterLinks(filter, ...candidates) {
  for (const candidate of candidates) {
    filter.filterLink({
      type: "FoundLink",
      ...(typeof candidate === "string" ? { url: candidate } : candidate),
    });
  }
  return JSON.parse(JSON.stringify(filter.drainReport()));
}

test("an accepted link is reported once, without default values", () => {
  const { links } = filterLinks(createFilter(), PRODUCT_URL, `${PRODUCT_URL}/?utm_source=x`);
  assert.deepEqual(links, [{ url: PRODUCT_URL, type: "FoundLink", label: "PRODUCT" }]);
});

test("rejected URLs are counted by skip reason and rule", () => {
  const filter = createFilter({
    rewrites: [{ conditions: ["/ad"], block: "IGNORE", replacements: [] }],
  });
  filter.matchSkipRule = ({ url }) => /print|cart/.exec(url)?.[0] ?? null;
  const paths = ["x".repeat(200), "p/ad", "p/print", "p/cart", "p/cart/2", "about", "about"];

  const report = filterLinks(
    filter,
    "mailto:a@a.test",
    ...paths.map((path) => `http://a.test/${path}`),
  );

  assert.deepEqual(report.skips, [
    { reason: "NOT_HTTP", count: 1 },
    { reason: "URL_TOO_LONG", count: 1 },
    { reason: "BLOCKED_BY_REWRITE", count: 1 },
    { reason: "SKIP_RULE", rule: "print", count: 1 },
    { reason: "SKIP_RULE", rule: "cart", count: 2 },
    { reason: "NO_MATCHING_PSEUDO_URL", count: 1 },
  ]);
  assert.deepEqual(report.unmatched, ["http://a.test/about"]);
});

test("a selected link needs no pseudo-URL, and its decision names the selector", () => {
  const candidate = { url: "http://b.test/", selectedBy: "enqueuePage" };
  const report = filterLinks(createFilter({ reportsLinkDecisions: true }), candidate);
  assert.equal(report.links.length, 1);
  assert.partialDeepStrictEqual(report.linkDecisions, [{ selectedBy: "enqueuePage", skip: null }]);
});

test("an element's URL loses its fragment unless considerUrlFragment is set", () => {
  const candidate = { url: `${PRODUCT_URL}#top`, element: createLink("") };
  assert.equal(filterLinks(createFilter(), candidate).links[0].url, PRODUCT_URL);
  assert.equal(
    filterLinks(createFilter({ considerUrlFragment: true }), candidate).links[0].url,
    candidate.url,
  );
});

test("a second POST to one URL counts as a duplicate only if its body differs", () => {
  const posts = ["a", "a", "b"].map((postData) => ({ url: PRODUCT_URL, method: "post", postData }));
  const { links, skips } = filterLinks(createFilter(), ...posts);
  assert.equal(links.length, 1);
  assert.deepEqual(skips, [{ reason: "DUPLICATE_POST", count: 1 }]);
});

test("in read-only mode a writing form is rejected unless allowedClickRequests matches", () => {
  const filter = createFilter({ allowedClickRequests: ["/p/2$"] });
  filter.isReadOnly = true;
  const form = { type: "FormSubmitted", method: "POST", methodOverride: "delete" };

  const report = filterLinks(
    filter,
    { ...form, url: PRODUCT_URL },
    { ...form, url: "http://a.test/p/2" },
  );

  assert.deepEqual(
    report.links.map(({ url }) => url),
    ["http://a.test/p/2"],
  );
  assert.deepEqual(report.skips, [{ reason: "WRITING_FORM", count: 1 }]);
});

test("interceptRequest can drop a matching link and accept another", () => {
  const interceptRequest = (context, request) =>
    request.willLoad
      ? null
      : { ...request, willLoad: true, interceptRequestData: [request.depth, request.referrerId] };

  const report = filterLinks(createFilter({ interceptRequest }), PRODUCT_URL, "http://b.test/x");

  assert.deepEqual(report.skips, [{ reason: "DROPPED_BY_INTERCEPT_REQUEST", count: 1 }]);
  assert.deepEqual(report.links, [
    { url: "http://b.test/x", type: "FoundLink", interceptRequestData: '[3,"page"]' },
  ]);
});

test("an invalid result of interceptRequest is an error, and the link stays unchanged", () => {
  for (const [interceptRequest, expected] of [
    [async () => null, /returned a promise/],
    [() => true, /returned a boolean/],
    [() => ({ url: "/relative" }), /invalid url: \/relative/],
  ]) {
    const report = filterLinks(createFilter({ interceptRequest }), PRODUCT_URL, "http://b.test/");
    assert.deepEqual(
      report.links.map(({ url }) => url),
      [PRODUCT_URL],
    );
    assert.match(report.errors[0], expected);
  }
});

test("links beyond maxLinks are omitted with an error", () => {
  const report = filterLinks(
    createFilter({ limits: { maxLinks: 1 } }),
    PRODUCT_URL,
    `${PRODUCT_URL}0`,
  );
  assert.equal(report.links.length, 1);
  assert.match(report.errors[0], /over 1 links/);
});

test("each report of random URLs accounts for every distinct URL exactly once", () => {
  const random = new SeededRandom(2);
  const filter = createFilter();
  const urls = ["http://a.test/p/", "http://a.test/other/", "tel:"].flatMap((prefix) =>
    [1, 2, 3, 4, 5].map((id) => prefix + id),
  );
  for (let count = 0; count < 500; count++) {
    const batch = random.drawList(urls, 20);
    const { links, skips } = filterLinks(filter, ...batch);
    const distinctUrls = [...new Set(batch)];
    assert.deepEqual(
      links.map(({ url }) => url),
      distinctUrls.filter((url) => url.includes("/p/")),
    );
    assert.equal(
      skips.reduce((sum, skip) => sum + skip.count, links.length),
      distinctUrls.length,
    );
  }
});

test("links that differ only in a route fragment have their own skip reason", () => {
  const page = { url: `${PRODUCT_URL}#/home`, uniqueKey: PRODUCT_URL };
  const createPageFilter = (considerUrlFragment) =>
    new LinkFilter(buildConfig({ considerUrlFragment }), { request: page }, {});
  const candidates = [
    "1#/home",
    "1#/cart",
    "1#/cart",
    "1#!help",
    "1#reviews",
    "2#/a",
    "2#/a",
    "2#/b",
  ].map((suffix) => ({ url: `http://a.test/p/${suffix}`, selectedBy: "enqueuePage" }));

  assert.deepEqual(filterLinks(createPageFilter(false), ...candidates).skips, [
    { reason: "DUPLICATE_FRAGMENT", count: 3 },
  ]);
  assert.deepEqual(filterLinks(createPageFilter(true), ...candidates).skips, []);
});
