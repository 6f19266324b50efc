import assert from "node:assert/strict";
import { test } from "node:test";

import { Visit } from "../../../legacy_crawler/injected/js/visit.js";
import { buildConfig, buildFactorySource, buildParameters, createWindow } from "./support.js";

function createVisit(parameters, config) {
  return new Visit(buildConfig(config), buildParameters(parameters), createWindow());
}

async function receiveEvent(visit) {
  return JSON.parse(await visit.channel.pollEvents()).at(-1);
}

function runPageFunction(pageFunction, parameters = {}) {
  const visit = createVisit(parameters, { pageFunction: buildFactorySource(pageFunction) });
  visit.runPageFunction();
  return receiveEvent(visit);
}

test("the result of an async page function is awaited", async () => {
  const result = await runPageFunction(async (context) => context.request.depth);
  assert.partialDeepStrictEqual(result, { kind: "result", json: "2", error: null });
});

test("after willFinishLater, the result is the argument of the first finish", async () => {
  const result = await runPageFunction((context) => {
    context.willFinishLater();
    setTimeout(() => ["first", "second"].forEach(context.finish));
    return "returned";
  });
  assert.equal(result.json, '"first"');
});

test("a page function that does not finish fails after its timeout", async () => {
  const result = await runPageFunction(() => new Promise(() => {}), { timeout: 5 });
  assert.match(result.error, /pageFunctionTimeout \(5 ms\)/);
});

test("an exception overrides skipOutput", async () => {
  const result = await runPageFunction((context) => {
    context.skipOutput();
    throw { code: 1 };
  });
  assert.partialDeepStrictEqual(result, {
    skipsOutput: false,
    error: 'The page function failed: {"code":1}',
  });
});

test("a result that is too large or not serializable is an error", async () => {
  assert.match((await runPageFunction(() => "x".repeat(2 ** 20))).error, /over the limit of 1 MB/);
  assert.match((await runPageFunction(() => 1n)).error, /cannot be stored as JSON/);
});

test("addRefreshLink adds the target only if the delay is within the maximum", async () => {
  for (const [refresh, expected] of [
    ["0; URL='../next'", ["https://shop.test/next"]],
    ["5, page2", ["https://shop.test/list/page2"]],
    ["6; url=/later", []],
    ["0", []],
  ]) {
    const visit = createVisit({ refresh }, { purls: [["", "", null]] });
    visit.addRefreshLink(5);
    visit.endVisit();
    assert.deepEqual(
      (await receiveEvent(visit)).links.map(({ url }) => url),
      expected,
    );
  }
});

test("nofollow prevents following links only if the task obeys robots", () => {
  assert.equal(createVisit({ nofollow: true }).mayFollowLinks, false);
  assert.equal(createVisit({ nofollow: true }, { obeysRobots: false }).mayFollowLinks, true);
});

test("the result limit counts UTF-8 bytes", async () => {
  assert.match((await runPageFunction(() => "€".repeat(350_000))).error, /over the limit of 1 MB/);
  assert.equal((await runPageFunction(() => "é".repeat(500_000))).error, null);
});

test("the snapshot limit is logged once", async () => {
  const visit = createVisit();
  for (let count = 0; count < 6; count++) visit.saveSnapshot();
  const kinds = JSON.parse(await visit.channel.pollEvents()).map(({ kind }) => kind);
  assert.deepEqual(kinds, ["snapshot", "snapshot", "log"]);
});
