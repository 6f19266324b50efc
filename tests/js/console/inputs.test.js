import assert from "node:assert/strict";
import { test } from "node:test";

import {
  resolveSchema,
  selectInputComponent,
} from "../../../legacy_crawler/server/static/tasks/inputs.js";

test("resolveSchema inlines references and nullable unions, in nested properties too", () => {
  const root = {
    $defs: {
      Order: { type: "string", enum: ["DEPTH_FIRST"] },
      Rules: { description: "The type", properties: { order: { $ref: "#/$defs/Order" } } },
    },
  };
  const schema = { description: "The field", anyOf: [{ $ref: "#/$defs/Rules" }, { type: "null" }] };
  assert.deepEqual(resolveSchema(schema, root), {
    description: "The field",
    properties: { order: root.$defs.Order },
  });
});

test("selectInputComponent selects by field name and schema type", () => {
  for (const [name, schema, value, expected] of [
    ["startUrls", {}, ["/a"], "EntriesInput"],
    ["workers", {}, ["export default {}"], "WorkersInput"],
    ["pageFunction", { type: "string" }, "() => 1", "FunctionInput"],
    ["proxyUrls", { items: { type: "string" } }, undefined, "LinesInput"],
    ["rendering", { type: "string", enum: ["HTML"] }, "HTML", "EnumInput"],
    ["loadCss", { type: "boolean" }, true, "SwitchInput"],
    ["maxCrawledPages", { type: "integer" }, 7, "TextInput"],
  ]) {
    assert.equal(selectInputComponent(name, schema, value).name, expected);
  }
});

test("selectInputComponent falls back to JsonInput for file references and long lists", () => {
  for (const [name, value] of [
    ["startUrls", [{ file: "urls.txt" }]],
    ["startUrls", Array(201).fill("/a")],
    ["workers", [{ file: "worker.js" }]],
    ["pageFunction", { file: "page.js" }],
  ]) {
    assert.equal(selectInputComponent(name, { type: "string" }, value).name, "JsonInput");
  }
});
