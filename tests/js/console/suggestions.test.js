import assert from "node:assert/strict";
import { test } from "node:test";

import { suggestPatterns } from "../../../legacy_crawler/server/static/wizard/suggestions.js";

const PAGE_URL = "https://shop.example.com/";

const suggestForText = (text) =>
  suggestPatterns({ text, url: null }, PAGE_URL).map(({ pattern }) => pattern);
const suggestForUrl = (url) =>
  suggestPatterns({ text: "", url }, PAGE_URL).map(({ pattern }) => pattern);

test("suggestPatterns lists text patterns before URL patterns, without duplicates", () => {
  assert.deepEqual(suggestPatterns({ text: "Oak Board", url: `${PAGE_URL}product/1` }, PAGE_URL), [
    { kind: "Text", pattern: "Oak Board" },
    { kind: "Text", pattern: "Oak*" },
    { kind: "Url", pattern: "/product/" },
  ]);
});

test("digits in a text become a wildcard, unless the pattern would match every text", () => {
  assert.deepEqual(suggestForText("Page 12"), ["Page 12", "Page *", "Page*"]);
  assert.deepEqual(suggestForText("12"), ["12"]);
});

test("a text over 60 characters yields only a pattern for its first word", () => {
  assert.deepEqual(suggestForText(`Čajník ${"x".repeat(60)}`), ["Čajník*"]);
});

test("a semicolon becomes a wildcard, because it separates patterns", () => {
  assert.deepEqual(suggestForText("a;b"), ["a*b"]);
});

test("a URL on another host yields its host, directories, path and query keys", () => {
  assert.deepEqual(suggestForUrl("https://blog.example.com/posts/2024/05/oak?page=2&sort=new"), [
    "//blog.example.com/",
    "/posts/",
    "/posts/*/",
    "/posts/*/*/oak",
    "page=",
    "sort=",
  ]);
});

test("digits of a percent-encoded byte are not replaced by a wildcard", () => {
  assert.deepEqual(suggestForUrl(`${PAGE_URL}oak%20board`), ["/oak%20board"]);
});

test("a link with no HTTP URL yields no URL patterns", () => {
  assert.deepEqual([null, "mailto:a@example.com", "javascript:void 0"].flatMap(suggestForUrl), []);
});
