import assert from "node:assert/strict";
import { test } from "node:test";

import {
  createScopeFactory,
  rewriteDocumentLocation,
} from "../../../legacy_crawler/injected/js/html/function_scope.js";
import { PageNetwork } from "../../../legacy_crawler/injected/js/html/page_network.js";
import { getLocalStorage } from "../../../legacy_crawler/injected/js/html/storage_shim.js";
import { HandlerChain } from "../../../legacy_crawler/injected/js/workers/handler_chain.js";
import { buildConfig } from "./support.js";

test("rewriteDocumentLocation changes code, but not literals or comments", () => {
  const suffix = '+ "document.location" + /document.location/; // document.location';
  assert.equal(
    rewriteDocumentLocation(`document?.location ${suffix}`),
    `document.defaultView?.location ${suffix}`,
  );
});

test("a scope throws for an undefined name, unless the task applies typeof to it", () => {
  const pageWindow = {};
  const scope = createScopeFactory(buildConfig({ pageFunction: "typeof (jQuery)" }))(pageWindow);
  scope.total = 1;

  assert.deepEqual(pageWindow, { total: 1 });
  assert.equal(scope.jQuery, undefined);
  assert.throws(() => scope.missing, new ReferenceError("missing is not defined"));
});

test("setCookie adds, replaces and expires cookies, and ignores HttpOnly ones", () => {
  const network = new PageNetwork(1, null, "a=1; b=2; c=3");
  const lines = [
    "a=new; path=/",
    "b=; max-age=0",
    "c=; expires=Thu, 01 Jan 1970 00:00:00 GMT",
    "d=4",
  ];
  for (const line of [...lines, "e=5; HttpOnly"]) network.setCookie(line);

  assert.equal(network.cookies, "a=new; d=4");
  assert.deepEqual(network.drainVisitFields().cookieLines, lines);
  assert.deepEqual(network.drainVisitFields().cookieLines, []);
});

test("localStorage is separate for each identity and origin, and evicts the least recently used", () => {
  for (const identity of ["used", "unused"]) getLocalStorage(identity, "origin").setItem("key", 1);
  for (let index = 0; index < 1000; index++) {
    assert.equal(getLocalStorage("used", `origin ${index}`).length, 0);
    assert.equal(getLocalStorage("used", "origin").getItem("key"), "1");
  }
  assert.equal(getLocalStorage("unused", "origin").getItem("key"), null);
});

test("handlers nest with the first worker outermost, and next() passes the same value on", async () => {
  const chain = new HandlerChain([
    {
      name: "outer",
      handlers: { html: async (value, context, next) => `(${await next(`${value}!`)})` },
    },
    { name: "without", handlers: {} },
    { name: "inner", handlers: { html: async (value, context, next) => `[${await next()}]` } },
  ]);
  assert.equal(await chain.runHandlers("html", "page", {}, (value) => value), "([page!])");
});

test("a timeout error names the innermost running handler", () => {
  const chain = new HandlerChain([
    { name: "outer", handlers: { fetch: (value, context, next) => next() } },
    { name: "inner", handlers: { fetch: () => new Promise(() => {}) } },
  ]);
  chain.runHandlers("fetch", null, {}, assert.fail);
  assert.match(
    chain.formatTimeoutError("pageLoadTimeout", 5),
    /pageLoadTimeout \(5 ms\): fetch in inner$/,
  );
});
