/** Imports and exports task files, in the JSON format that `scrapy crawl legacy` reads. */

import { requestJson } from "../api.js";
import { formatJson } from "../format.js";
import { applyChanges, toArray, toEntries } from "./values.js";

/**
 * Parse the task file among `files`. The server does not resolve file references, so each one is
 * replaced by the text of the file in `files` that has its base name.
 * @param {File[]} files
 */
export async function importTask(files) {
  const taskFile = files.find(({ name }) => /\.json[5c]?$/i.test(name)) ?? files[0];
  /** @type {JsonObject} */
  const input = await requestJson("POST", "/console/parse", await taskFile.text());
  const textsByFileName = new Map(
    await Promise.all(
      files.map(async (file) => /** @type {const} */ ([file.name, await file.text()])),
    ),
  );
  const getReferencedText = (/** @type {any} */ value) =>
    textsByFileName.get(`${value?.file}`.replace(/^.*[/\\]/, ""));
  const inlineFileReference = (/** @type {unknown} */ value) => getReferencedText(value) ?? value;

  /** @param {unknown} list */
  function inlineListFiles(list) {
    if (!toEntries(list).some(getReferencedText)) return list;
    return toEntries(list).flatMap((entry) => {
      const lines = getReferencedText(entry)
        ?.split("\n")
        .map((line) => line.trim());
      return (
        lines
          ?.filter((line) => /^[^#]/.test(line))
          .map((value) => applyChanges({ key: entry.key }, { value })) ?? entry
      );
    });
  }

  for (const level of toArray(input.crawlingRules?.levels)) {
    if (level?.urlTransformation)
      level.urlTransformation = inlineFileReference(level.urlTransformation);
  }
  return {
    name: taskFile.name.replace(/\.\w+$/, ""),
    input: applyChanges(input, {
      startUrls: inlineListFiles(input.startUrls),
      crawlPurls: inlineListFiles(input.crawlPurls),
      pageFunction: inlineFileReference(input.pageFunction),
      interceptRequest: inlineFileReference(input.interceptRequest),
      workers: input.workers && toArray(input.workers).map(inlineFileReference),
    }),
  };
}

/** @param {string} name @param {JsonObject} input */
export function exportTask(name, input) {
  const href = URL.createObjectURL(
    new Blob([`${formatJson(input)}\n`], { type: "application/json" }),
  );
  Object.assign(document.createElement("a"), { href, download: `${name}.json` }).click();
  URL.revokeObjectURL(href);
}
