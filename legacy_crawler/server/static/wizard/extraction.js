/** Generates the page function for the picked columns, and parses it back. The user may edit it. */

import { formatJson } from "../format.js";

/**
 * @typedef {{fromLevel: number, needsAll: boolean, fields: Record<string, string>}}
 *   ExtractionConfig
 */

// Saved tasks are recognized by this exact text, so neither constant may change.
const SOURCE_PREFIX =
  "async function pageFunction(context) {\n  // Picked in the rules wizard.\n  const picked = ";
const SOURCE_SUFFIX = `;
  if (context.request.depth + 1 < picked.fromLevel) return context.skipOutput();

  const read = (selector) => {
    const element = document.querySelector(selector);
    if (element?.localName === "img") return element.src;
    return element?.textContent.replace(/\\s+/g, " ").trim() || null;
  };
  const selectors = Object.values(picked.fields);
  // Scripts may fill the page in after it has loaded.
  for (let waits = 0; waits < 20 && !selectors.every(read); waits++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  if (!(picked.needsAll ? selectors.every(read) : selectors.some(read))) return context.skipOutput();
  return Object.fromEntries(Object.entries(picked.fields).map(([name, selector]) => [name, read(selector)]));
}
`;

/**
 * Return the configuration in a generated page function, or null if the task has custom code.
 * @param {JsonObject} input
 * @returns {ExtractionConfig | null}
 */
export function parseExtractionConfig({ pageFunction, workers }) {
  if (workers) return null;
  if (!pageFunction) return { fromLevel: 1, needsAll: false, fields: {} };
  const source = `${pageFunction}`;
  if (!source.startsWith(SOURCE_PREFIX) || !source.endsWith(SOURCE_SUFFIX)) return null;
  try {
    const config = JSON.parse(source.slice(SOURCE_PREFIX.length, -SOURCE_SUFFIX.length));
    return config.fields ? config : null;
  } catch {
    return null;
  }
}

/** Return undefined if there are no columns. @param {ExtractionConfig} config */
export function buildPageFunction(config) {
  return Object.keys(config.fields).length
    ? SOURCE_PREFIX + formatJson(config).replaceAll("\n", "\n  ") + SOURCE_SUFFIX
    : undefined;
}

/**
 * Add a column for the selector, or remove the one that has it.
 * @param {ExtractionConfig} config @param {string} selector @param {number} level
 */
export function toggleField(config, selector, level) {
  const entries = Object.entries(config.fields);
  const otherEntries = entries.filter((entry) => entry[1] !== selector);
  if (otherEntries.length < entries.length)
    return { ...config, fields: Object.fromEntries(otherEntries) };
  const fromLevel = entries.length ? Math.min(config.fromLevel, level) : level;
  return {
    ...config,
    fromLevel,
    fields: { ...config.fields, [makeUniqueName(deriveColumnName(selector), config)]: selector },
  };
}

/** @param {ExtractionConfig} config @param {string} oldName @param {string} newName */
export function renameField(config, oldName, newName) {
  const uniqueName = newName && newName !== oldName ? makeUniqueName(newName, config) : oldName;
  const entries = Object.entries(config.fields).map(([name, selector]) => [
    name === oldName ? uniqueName : name,
    selector,
  ]);
  return { ...config, fields: Object.fromEntries(entries) };
}

/** @param {string} selector */
function deriveColumnName(selector) {
  const lastStep = selector.split(" > ").at(-1) ?? "";
  if (/^h[1-3]/.test(lastStep)) return "title";
  return (
    /(?:[.#]|=")([\w-]+)/.exec(lastStep)?.[1] ?? (lastStep.startsWith("img") ? "image" : "text")
  );
}

/** @param {string} name @param {ExtractionConfig} config */
function makeUniqueName(name, { fields }) {
  let candidate = name;
  for (let suffix = 2; Object.hasOwn(fields, candidate); suffix++) candidate = `${name}${suffix}`;
  return candidate;
}
