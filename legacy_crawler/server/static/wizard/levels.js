/** Reads and updates a task's crawling rules. Level indexes start at 0. */

import { applyChanges, getFirstStartUrl, omitIfEmpty, toArray } from "../tasks/values.js";

/** @typedef {import("../tasks/draft.js").Draft} Draft */

/**
 * Return the levels, or one empty level if the task has none.
 * @param {JsonObject} input
 * @returns {JsonObject[]}
 */
export function getLevels(input) {
  return (omitIfEmpty(toArray(input.crawlingRules?.levels)) ?? [{}]).map((level) =>
    level?.constructor === Object ? level : {},
  );
}

/** @param {Draft} draft @param {JsonObject} changes */
export function updateRules(draft, changes) {
  draft.setFields({
    crawlingRules: applyChanges(draft.getLatestInput().crawlingRules ?? {}, changes),
  });
}

/** @param {Draft} draft @param {number} index @param {JsonObject} changes */
export function updateLevel(draft, index, changes) {
  const levels = getLevels(draft.getLatestInput());
  updateRules(draft, {
    levels: levels.toSpliced(index, 1, applyChanges(levels[index] ?? {}, changes)),
  });
}

/** @param {JsonObject} input @param {number} index @returns {string} */
export function getSampleUrl(input, index) {
  return getLevels(input)[index].pageUrl || (index === 0 && getFirstStartUrl(input).value) || "";
}

/**
 * Return the request label of the pages at level `index`.
 * @param {JsonObject} input
 * @param {number} index
 */
export function getLevelLabel(input, index) {
  return (index === 0 ? getFirstStartUrl(input).key : getLevels(input)[index - 1].label) ?? null;
}

/**
 * `value` is an array, or a semicolon-separated string.
 * @param {unknown} value
 * @returns {string[]}
 */
export function parsePatterns(value) {
  return typeof value === "string"
    ? value
        .split(";")
        .map((pattern) => pattern.trim())
        .filter(Boolean)
    : toArray(value);
}

/**
 * Return the change that adds `pattern` to `level[key]`, or removes it if it is present.
 * @param {JsonObject} level
 * @param {string} key
 * @param {string} pattern
 */
export function togglePattern(level, key, pattern) {
  const patterns = parsePatterns(level[key]);
  return {
    [key]: omitIfEmpty(
      patterns.includes(pattern)
        ? patterns.filter((other) => other !== pattern)
        : [...patterns, pattern],
    ),
  };
}
