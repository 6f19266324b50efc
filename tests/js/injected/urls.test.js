import assert from "node:assert/strict";
import { test } from "node:test";

import {
  computeUniqueKey,
  isAllowedClickRequest,
  isHttpUrl,
  matchPseudoUrls,
  resolveUrl,
  rewriteUrl,
  stripCredentials,
} from "../../../legacy_crawler/injected/js/links/urls.js";
import { buildConfig, SeededRandom } from "./support.js";

const CONFIG = buildConfig();
const PARAMETERS = ["a=1", "a=2", "b", "B=%20", "q=utm_x", "é=1"];

test("computeUniqueKey normalizes each part of a URL", () => {
  for (const [url, expected] of [
    ["HTTP://Shop.TEST:80/Path/", "http://shop.test/Path"],
    ["https://shop.test:443/", "https://shop.test"],
    ["http://shop.test:443/", "http://shop.test:443"],
    ["http://user:secret@shop.test/a@b", "http://shop.test/a@b"],
    ["http://shop.test/?b=2&&utm_source=x&a=1#top", "http://shop.test?a=1&b=2"],
    ["http://shop.test/?utm_source=x", "http://shop.test"],
  ]) {
    assert.equal(computeUniqueKey(url, CONFIG), expected);
  }
});

test("computeUniqueKey keeps a non-empty fragment with considerUrlFragment", () => {
  const config = buildConfig({ considerUrlFragment: true });
  assert.equal(computeUniqueKey("http://shop.test/a#b?c", config), "http://shop.test/a#b?c");
  assert.equal(computeUniqueKey("http://shop.test/a#", config), "http://shop.test/a");
});

test("computeUniqueKey is equal for random URLs exactly when their parameters are", () => {
  const random = new SeededRandom(1);
  const computeKey = (parameters) => {
    const tracking = random.drawList(["utm_source=x", "utm_medium", ""], 2);
    const query = random.shuffleItems([...parameters, ...tracking]).join("&");
    const origin = random.drawItem([
      "http://shop.test",
      "HTTP://SHOP.test:80",
      "http://u:p@shop.test",
    ]);
    const url = `${origin}${random.drawItem(["/a", "/a/"])}?${query}${random.drawItem(["", "#x?y"])}`;
    return computeUniqueKey(url, CONFIG);
  };
  for (let count = 0; count < 2000; count++) {
    const [first, second] = [random.drawList(PARAMETERS, 3), random.drawList(PARAMETERS, 3)];
    const key = computeKey(first);
    assert.equal(computeKey(first), key);
    assert.equal(computeUniqueKey(key, CONFIG), key);
    assert.equal(computeKey(second) === key, `${first.toSorted()}` === `${second.toSorted()}`);
  }
});

test("isHttpUrl accepts only valid absolute HTTP and HTTPS URLs", () => {
  const urls = [
    "http://a.test",
    "HTTPS://[::1]:8/",
    "/a",
    "ftp://a.test",
    "http://",
    "http://a b/",
    "mailto:a@a.test",
  ];
  assert.deepEqual(urls.filter(isHttpUrl), ["http://a.test", "HTTPS://[::1]:8/"]);
});

test("resolveUrl returns an empty string for an invalid reference", () => {
  assert.equal(resolveUrl("../b", "http://a.test/x/y/"), "http://a.test/x/b");
  assert.equal(resolveUrl("http://[", "http://a.test/"), "");
});

test("stripCredentials removes the user information and no other @", () => {
  assert.equal(stripCredentials("http://user:secret@a.test/@b"), "http://a.test/@b");
  assert.equal(stripCredentials("mailto:user@a.test"), "mailto:user@a.test");
});

test("matchPseudoUrls returns the first label among the matching pseudo-URLs", () => {
  const config = buildConfig({
    purls: [
      ["http://a.test/", "^http://a\\.test/.*$", null],
      ["http://a.test/p/", "^http://a\\.test/p/\\d+$", "PRODUCT"],
      ["http://a.test/p/", "^http://a\\.test/p/.+$", "OTHER"],
    ],
  });
  assert.deepEqual(matchPseudoUrls("http://a.test/p/1#top", config), {
    isMatch: true,
    label: "PRODUCT",
  });
  assert.deepEqual(matchPseudoUrls("http://a.test/x", config), { isMatch: true, label: null });
  assert.deepEqual(matchPseudoUrls("http://b.test/", config), { isMatch: false, label: null });
  assert.equal(
    matchPseudoUrls("http://a.test/p/1#top", { ...config, considerUrlFragment: true }).label,
    "OTHER",
  );
});

test("isAllowedClickRequest ignores the fragment", () => {
  const config = buildConfig({ allowedClickRequests: ["^http://a\\.test/vote$"] });
  assert.equal(isAllowedClickRequest("http://a.test/vote#up", config), true);
  assert.equal(isAllowedClickRequest("http://a.test/vote/up", config), false);
});

test("rewriteUrl applies each rewrite to the normalized result of the previous one", () => {
  const rewrites = [
    { conditions: ["/old/", "^http:"], block: null, replacements: [["a\\.test", "ADS.test"]] },
    { conditions: ["//ads\\.test/"], block: "IGNORE", replacements: [] },
    { conditions: [], block: null, replacements: [["(\\d)", "$1$1"]] },
  ];
  assert.equal(rewriteUrl("http://a.test/old/", rewrites), null);
  assert.equal(rewriteUrl("https://A.test/old/1/2", rewrites), "https://a.test/old/11/22");
  assert.equal(rewriteUrl("https://A.test", []), "https://A.test");
});
