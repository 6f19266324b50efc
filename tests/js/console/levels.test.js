import assert from "node:assert/strict";
import { test } from "node:test";

import {
  getLevelLabel,
  getLevels,
  getSampleUrl,
  parsePatterns,
  togglePattern,
  updateLevel,
} from "../../../legacy_crawler/server/static/wizard/levels.js";

const INPUT = {
  startUrls: [{ key: "HOME", value: "https://shop.example.com/" }],
  crawlingRules: {
    order: "DEPTH_FIRST",
    levels: [{ label: "LIST" }, { pageUrl: "https://shop.example.com/list" }, {}],
  },
};

/** Return the fields that `updateLevel` sets on a draft of `INPUT`. */
function captureUpdatedFields(index, changes) {
  let updatedFields;
  const draft = { getLatestInput: () => INPUT, setFields: (fields) => (updatedFields = fields) };
  updateLevel(draft, index, changes);
  return updatedFields;
}

test("getLevels substitutes an empty level for absent or invalid levels", () => {
  assert.deepEqual(getLevels({}), [{}]);
  assert.deepEqual(getLevels({ crawlingRules: { levels: [null, "a", { label: "A" }] } }), [
    {},
    {},
    { label: "A" },
  ]);
});

test("getSampleUrl falls back to the first start URL only at index 0", () => {
  assert.deepEqual(
    [0, 1, 2].map((index) => getSampleUrl(INPUT, index)),
    ["https://shop.example.com/", "https://shop.example.com/list", ""],
  );
});

test("getLevelLabel returns the start URL's key, or the previous level's label", () => {
  assert.deepEqual(
    [0, 1, 2].map((index) => getLevelLabel(INPUT, index)),
    ["HOME", "LIST", null],
  );
});

test("updateLevel changes one level and preserves the other rules", () => {
  assert.deepEqual(captureUpdatedFields(1, { pageUrl: undefined, followText: "Next" }), {
    crawlingRules: {
      order: "DEPTH_FIRST",
      levels: [{ label: "LIST" }, { followText: "Next" }, {}],
    },
  });
});

test("updateLevel appends a level if the index is past the last one", () => {
  const { levels } = captureUpdatedFields(3, { label: "DETAIL" }).crawlingRules;
  assert.deepEqual(levels, [...INPUT.crawlingRules.levels, { label: "DETAIL" }]);
});

test("parsePatterns splits a string at semicolons, but not the items of an array", () => {
  assert.deepEqual(parsePatterns(" a* ;; b "), ["a*", "b"]);
  assert.deepEqual(parsePatterns(["a;b"]), ["a;b"]);
});

test("togglePattern adds or removes a pattern, and unsets a list that becomes empty", () => {
  assert.deepEqual(togglePattern({ skipUrl: "a" }, "skipUrl", "b"), { skipUrl: ["a", "b"] });
  assert.deepEqual(togglePattern({ skipUrl: "a; b" }, "skipUrl", "a"), { skipUrl: ["b"] });
  assert.deepEqual(togglePattern({ skipUrl: "a" }, "skipUrl", "a"), { skipUrl: undefined });
});
