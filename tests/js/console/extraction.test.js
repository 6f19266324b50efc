import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import {
  buildPageFunction,
  parseExtractionConfig,
  renameField,
  toggleField,
} from "../../../legacy_crawler/server/static/wizard/extraction.js";

/** The text that release 0.1.0 generated for `SAVED_CONFIG`. Saved tasks contain it. */
const SAVED_SOURCE = readFileSync(new URL("saved_page_function.txt", import.meta.url), "utf8");
const SAVED_CONFIG = {
  fromLevel: 3,
  needsAll: true,
  fields: { title: "main > h1", price: 'p[itemprop="price"]' },
};
const EMPTY_CONFIG = { fromLevel: 1, needsAll: false, fields: {} };

test("buildPageFunction generates the exact text that saved tasks contain", () => {
  assert.equal(buildPageFunction(SAVED_CONFIG), SAVED_SOURCE);
});

test("buildPageFunction returns undefined if there are no columns", () => {
  assert.equal(buildPageFunction(EMPTY_CONFIG), undefined);
});

test("parseExtractionConfig recognizes the page function of a saved task", () => {
  assert.deepEqual(parseExtractionConfig({ pageFunction: SAVED_SOURCE }), SAVED_CONFIG);
});

test("parseExtractionConfig returns an empty configuration if there is no page function", () => {
  assert.deepEqual(parseExtractionConfig({}), EMPTY_CONFIG);
});

test("parseExtractionConfig returns null for workers and for custom or edited code", () => {
  for (const input of [
    { workers: [] },
    { pageFunction: "() => document.title" },
    { pageFunction: SAVED_SOURCE.replace("waits < 20", "waits < 50") },
    { pageFunction: SAVED_SOURCE.replace('"fromLevel"', "fromLevel") },
    { pageFunction: SAVED_SOURCE.replace('"fields"', '"columns"') },
  ]) {
    assert.equal(parseExtractionConfig(input), null);
  }
});

test("toggleField names a new column after the last step of its selector", () => {
  for (const [selector, expectedName] of [
    ["main > h2.name", "title"],
    ["div.product > p.stock", "stock"],
    ["span#sku", "sku"],
    ['p[itemprop="price"]', "price"],
    ["div.gallery > img", "image"],
    ["main > p", "text"],
  ]) {
    assert.deepEqual(toggleField(EMPTY_CONFIG, selector, 1).fields, { [expectedName]: selector });
  }
});

test("toggleField appends a number to a column name that is in use", () => {
  const config = toggleField(toggleField(SAVED_CONFIG, "h2", 3), "h3", 3);
  assert.deepEqual(Object.keys(config.fields), ["title", "price", "title2", "title3"]);
});

test("toggleField removes the column that already has the selector", () => {
  assert.deepEqual(Object.keys(toggleField(SAVED_CONFIG, "main > h1", 3).fields), ["price"]);
});

test("toggleField sets fromLevel to the lowest level at which a column was added", () => {
  assert.equal(toggleField(EMPTY_CONFIG, "p", 4).fromLevel, 4);
  assert.equal(toggleField(SAVED_CONFIG, "p", 4).fromLevel, 3);
  assert.equal(toggleField(SAVED_CONFIG, "p", 2).fromLevel, 2);
});

test("renameField preserves the column order, and keeps names unique and non-empty", () => {
  for (const [newName, expectedName] of [
    ["name", "name"],
    ["price", "price2"],
    ["title", "title"],
    ["", "title"],
  ]) {
    const { fields } = renameField(SAVED_CONFIG, "title", newName);
    assert.deepEqual(Object.keys(fields), [expectedName, "price"]);
    assert.equal(fields[expectedName], "main > h1");
  }
});
