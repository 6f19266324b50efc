/** String hashing, whitespace normalization and a cache of regular expressions. */

import { Native } from "./natives.js";

/** @type {Map<string, RegExp>} */
const compiledRegexes = new Native.Map();

/** @param {string} source */
export function compileRegex(source, flags = "") {
  const key = `${flags}/${source}`;
  const compiled = compiledRegexes.get(key) ?? new Native.RegExp(source, flags);
  compiledRegexes.set(key, compiled);
  return compiled;
}

/** A non-cryptographic 64-bit hash. Stored uniqueKeys contain it. @param {string} text */
export function hashText(text) {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ low ^ (high >>> 15), 0x85ebca6b);
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}

/** @param {string | null | undefined} text */
export function collapseWhitespace(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}
