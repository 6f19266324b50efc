import assert from "node:assert/strict";
import { test } from "node:test";

import {
  formatCount,
  formatDuration,
  formatLabel,
  formatQuantity,
} from "../../../legacy_crawler/server/static/format.js";

test("formatCount separates thousands", () => {
  assert.equal(formatCount(1234567), "1,234,567");
});

test("formatQuantity pluralizes the noun unless the count is 1", () => {
  assert.deepEqual(
    [0, 1, 2000].map((count) => formatQuantity(count, "page")),
    ["0 pages", "1 page", "2,000 pages"],
  );
});

test("formatDuration rounds to seconds before it selects the units", () => {
  assert.deepEqual([null, 0, 59.4, 59.6, 3599, 3600, 90_060].map(formatDuration), [
    "–",
    "0 s",
    "59 s",
    "1 min 0 s",
    "59 min 59 s",
    "1 h 0 min",
    "25 h 1 min",
  ]);
});

test("formatLabel converts to sentence case, except for acronyms and product names", () => {
  for (const [name, expected] of [
    ["maxCrawledPages", "Max crawled pages"],
    ["PER_CRAWLER_RUN", "Per crawler run"],
    ["TIMED-OUT", "Timed out"],
    ["startUrls", "Start URLs"],
    ["customHttpHeaders", "Custom HTTP headers"],
    ["injectJQuery", "Inject jQuery"],
    ["ignoreRobotsTxt", "Ignore robots.txt"],
  ]) {
    assert.equal(formatLabel(name), expected);
  }
});
