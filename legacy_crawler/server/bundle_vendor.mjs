// Builds static/vendor/ from the versions in package-lock.json. Run it with `npm run vendor`.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { buildSync } from "esbuild";

const VENDOR_DIRECTORY = join(import.meta.dirname, "static", "vendor");
const PROJECT_ROOT = join(import.meta.dirname, "..", "..");

/** The source of each bundle's entry point, which is also its type declaration file. */
const BUNDLES = {
  preact: [
    'export { render } from "preact";',
    'export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";',
    'export { html } from "htm/preact";',
  ],
  codemirror: [
    'export { basicSetup, EditorView } from "codemirror";',
    'export { javascript } from "@codemirror/lang-javascript";',
  ],
  uplot: ['export { default as uPlot } from "uplot";'],
};

function readLicense(packageDirectory) {
  const readPackageFile = (name) =>
    readFileSync(join(PROJECT_ROOT, packageDirectory, name), "utf8");
  const { name, version } = JSON.parse(readPackageFile("package.json"));
  return `${name} ${version}\n\n${readPackageFile("LICENSE").trim()}\n`;
}

for (const [name, lines] of Object.entries(BUNDLES)) {
  const contents = `${lines.join("\n")}\n`;
  const { metafile } = buildSync({
    stdin: { contents, resolveDir: PROJECT_ROOT },
    absWorkingDir: PROJECT_ROOT,
    outfile: join(VENDOR_DIRECTORY, `${name}.js`),
    bundle: true,
    minify: true,
    format: "esm",
    metafile: true,
  });
  const packageDirectories = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  const licenses = [...new Set(packageDirectories)].sort().map(readLicense);
  writeFileSync(
    join(VENDOR_DIRECTORY, `${name}.LICENSE.txt`),
    licenses.join(`\n${"-".repeat(80)}\n\n`),
  );
  writeFileSync(join(VENDOR_DIRECTORY, `${name}.d.ts`), contents);
}
copyFileSync(
  join(PROJECT_ROOT, "node_modules/uplot/dist/uPlot.min.css"),
  join(VENDOR_DIRECTORY, "uplot.css"),
);
