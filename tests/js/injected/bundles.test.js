import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, globSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const ROOT = join(import.meta.dirname, "../../..");
const INJECTED = join(ROOT, "legacy_crawler/injected");

function runBuildScript(...args) {
  return spawnSync(process.execPath, [join(ROOT, "scripts/build-js.mjs"), ...args], {
    encoding: "utf8",
  });
}

test("every entry module can be imported without a DOM, and exports only install", async () => {
  const paths = globSync(join(INJECTED, "js/entries/*.js"));
  assert.notEqual(paths.length, 0);
  for (const path of paths) assert.deepEqual(Object.keys(await import(path)), ["install"]);
});

test("the freshness check names stale and orphaned bundles until they are built", () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), "bundles-"));
  cpSync(INJECTED, directory.path, { recursive: true });
  appendFileSync(join(directory.path, "js/picker/selectors.js"), "globalThis.isChanged = true;");
  writeFileSync(join(directory.path, "bundles/orphan.js"), "");

  const { status, stderr } = runBuildScript("--check", "--directory", directory.path);
  assert.equal(status, 1);
  assert.deepEqual(stderr.match(/\w+\.js/g), ["picker.js", "orphan.js"]);

  runBuildScript("--directory", directory.path);
  assert.equal(runBuildScript("--check", "--directory", directory.path).status, 0);
});
