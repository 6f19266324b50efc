import assert from "node:assert/strict";
import { test } from "node:test";

import { toJson } from "../../../legacy_crawler/injected/js/core/json.js";
import {
  defineLazyProperty,
  preserveFunctionSources,
  wrapConstructor,
  wrapMethod,
} from "../../../legacy_crawler/injected/js/core/patching.js";
import { hashText } from "../../../legacy_crawler/injected/js/core/text.js";
import { formatError } from "../../../legacy_crawler/injected/js/core/user_code.js";
import { SeededRandom } from "./support.js";

test("toJson ignores and restores toJSON on built-in prototypes", (context) => {
  const toJSON = () => "overridden";
  Array.prototype.toJSON = toJSON;
  context.after(() => delete Array.prototype.toJSON);
  context.mock.method(Date.prototype, "toJSON", toJSON);

  assert.equal(toJson([new Date(0), { toJSON }]), '["1970-01-01T00:00:00.000Z","overridden"]');
  assert.equal([].toJSON, toJSON);
});

test("toJson of a random string parses to its well-formed version", () => {
  const random = new SeededRandom(4);
  for (let count = 0; count < 3000; count++) {
    const text = random.drawList(["\ud83d", "\ude00", "\\", "ud83d", '"', "\n", "é"], 6).join("");
    assert.equal(JSON.parse(toJson(text)), text.toWellFormed());
  }
});

test("hashText keeps the values that stored uniqueKeys contain", () => {
  assert.deepEqual(["", "1 Page 2"].map(hashText), ["9e3779b9811c9dc5", "074c8fd696bfbbdd"]);
});

test("formatError names the line in the task's code", () => {
  const error = Object.assign(new TypeError("invalid"), {
    stack: "at f (task://workers%5B0%5D:3:14)",
  });
  assert.equal(formatError(error), "TypeError: invalid (at workers[0]:3)");
});

test("formatError does not throw for a value without a string form", () => {
  assert.match(formatError(Symbol()), /cannot be converted/);
});

test("wrappers keep the source, name and constructor identity of their originals", () => {
  const owner = { parseInt, Type: class {} };
  preserveFunctionSources();
  wrapMethod(owner, "parseInt", (original, receiver, args) => original(...args) + 1);
  wrapConstructor(owner, "Type", Reflect.construct);

  assert.equal(owner.parseInt("1"), 2);
  assert.equal(`${owner.parseInt}`, "function parseInt() { [native code] }");
  assert.equal(`${Function.prototype.toString}`, "function toString() { [native code] }");
  assert.equal(new owner.Type().constructor, owner.Type);
});

test("a lazy property is computed once, and not at all if it is assigned first", (context) => {
  const compute = context.mock.fn(() => "computed");
  const target = {};
  defineLazyProperty(target, "read", compute);
  defineLazyProperty(target, "assigned", compute);
  target.assigned = "assigned";

  assert.deepEqual(
    [target.read, target.read, target.assigned],
    ["computed", "computed", "assigned"],
  );
  assert.equal(compute.mock.callCount(), 1);
});
