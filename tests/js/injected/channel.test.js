import assert from "node:assert/strict";
import { test } from "node:test";

import { Channel } from "../../../legacy_crawler/injected/js/core/channel.js";
import { SeededRandom } from "./support.js";

async function receiveBatch(channel) {
  return JSON.parse(await channel.pollEvents());
}

test("a pending poll receives the events of one microtask as one batch", async () => {
  const channel = new Channel(10);
  const batch = receiveBatch(channel);
  await new Promise(setImmediate);
  channel.sendEvent({ kind: "first" });
  channel.sendEvent({ kind: "second" });

  assert.deepEqual(await batch, [{ kind: "first" }, { kind: "second" }]);
  assert.equal(channel.hasEvents, false);
});

test("drainPrecedingEvents inserts its events before the next one", async () => {
  const channel = new Channel(10);
  channel.drainPrecedingEvents = () => [{ kind: "cookie" }];
  channel.sendEvent({ kind: "result" });

  assert.deepEqual(await receiveBatch(channel), [{ kind: "cookie" }, { kind: "result" }]);
});

test("log lines beyond the maximum are replaced by one notice", async () => {
  const channel = new Channel(2);
  for (const text of "abcde") channel.sendLog("info", text);

  const texts = (await receiveBatch(channel)).map(({ text }) => text);
  assert.deepEqual(texts, ["a", "b", "(the rest is left out)"]);
});

test("overlapping calls settle with their own response, in any order", async () => {
  const random = new SeededRandom(3);
  const channel = new Channel(10);
  for (let count = 0; count < 100; count++) {
    const values = [0, ...random.drawList([0, null, "text", "error"], 8)];
    const outcomes = Promise.allSettled(values.map((value) => channel.sendCall({ value })));

    for (const { callId, value } of random.shuffleItems(await receiveBatch(channel))) {
      channel.settleCall(
        value === "error" ? { callId, error: "no such key" } : { callId, result: value },
      );
    }

    assert.deepEqual(
      await outcomes,
      values.map((value) =>
        value === "error"
          ? { status: "rejected", reason: new Error("no such key") }
          : { status: "fulfilled", value },
      ),
    );
  }
});

test("a response with an unknown id settles no call", async () => {
  const channel = new Channel(10);
  const result = channel.sendCall({});
  const [{ callId }] = await receiveBatch(channel);
  channel.settleCall({ callId: callId + 1, result: "other" });
  channel.settleCall({ callId, result: "own" });

  assert.equal(await result, "own");
});
