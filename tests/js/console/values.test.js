import assert from "node:assert/strict";
import { test } from "node:test";

import {
  applyChanges,
  filterErrorsByPath,
  getFirstStartUrl,
  parseBoolean,
  toArray,
  toEntries,
} from "../../../legacy_crawler/server/static/tasks/values.js";

test("parseBoolean accepts only the true spellings, in any case", () => {
  const trueValues = [true, 1, "true", "YES", "On"];
  const falseValues = [false, 0, "false", "", "only", null, undefined];
  assert.deepEqual([...trueValues, ...falseValues].filter(parseBoolean), trueValues);
});

test("toArray wraps a single value, and maps an absent value to an empty array", () => {
  assert.deepEqual([null, undefined, "", "a", 0, ["a"]].map(toArray), [
    [],
    [],
    [],
    ["a"],
    [0],
    ["a"],
  ]);
});

test("toEntries normalizes each short form to an array of objects", () => {
  assert.deepEqual(toEntries("/a\n \n/b"), [{ value: "/a" }, { value: "/b" }]);
  assert.deepEqual(toEntries(["/a", { key: "B", value: "/b" }]), [
    { value: "/a" },
    { key: "B", value: "/b" },
  ]);
  assert.deepEqual(toEntries({ Accept: "text/html" }), [{ key: "Accept", value: "text/html" }]);
  assert.deepEqual(toEntries({ file: "urls.txt" }), [{ file: "urls.txt" }]);
});

test("getFirstStartUrl skips entries that have no value", () => {
  assert.deepEqual(getFirstStartUrl({ startUrls: [{ file: "urls.txt" }, "/a"] }), { value: "/a" });
  assert.deepEqual(getFirstStartUrl({}), {});
});

test("applyChanges omits undefined values, keeps null, and does not mutate its argument", () => {
  const fields = Object.freeze({ a: 1, b: 2 });
  assert.deepEqual(applyChanges(fields, { a: undefined, c: null }), { b: 2, c: null });
});

test("filterErrorsByPath matches a field and its descendants, but not a longer name", () => {
  const errors = ["cookies", "cookies[0]", "cookies.name", "cookiesPersistence"].map((field) => ({
    field,
    message: "is invalid",
  }));
  assert.deepEqual(filterErrorsByPath(errors, "cookies"), errors.slice(0, 3));
});
