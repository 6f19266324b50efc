/**
 * Bundles each entry module of the injected script. The bundles are committed, so that installing
 * the crawler needs no Node.js. With --check, writes nothing and fails if they are stale.
 */

import { glob, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { values: options } = parseArgs({
  options: {
    check: { type: "boolean" },
    directory: { type: "string", default: join(import.meta.dirname, "../legacy_crawler/injected") },
  },
});
const bundleDirectory = resolve(options.directory, "bundles");

const { outputFiles } = await build({
  absWorkingDir: resolve(options.directory),
  entryPoints: ["js/entries/*.js"],
  outdir: bundleDirectory,
  bundle: true,
  format: "iife",
  // scripts.py evaluates a bundle inside a function, and calls `bundle.install`.
  globalName: "bundle",
  tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
  banner: { js: "// Generated from ../js by `npm run build`. Do not edit." },
  // Every document and frame parses its bundle. Names are kept for stack traces.
  minifyWhitespace: true,
  lineLimit: 100,
  write: false,
});

const expectedTexts = new Map(outputFiles.map(({ path, text }) => [path, text]));
const existingPaths = await Array.fromAsync(glob("*.js", { cwd: bundleDirectory }), (name) =>
  join(bundleDirectory, name),
);
for (const path of new Set([...expectedTexts.keys(), ...existingPaths])) {
  const expected = expectedTexts.get(path);
  if (existingPaths.includes(path) && (await readFile(path, "utf8")) === expected) continue;
  if (options.check) {
    console.error(`${relative(".", path)} is stale; run \`npm run build\``);
    process.exitCode = 1;
  } else if (expected === undefined) await rm(path);
  else await writeFile(path, expected);
}
