/** Applies the task's regular expressions to a URL in bounded time; see model/regex/. */

/** @import { NativeLimit, Pattern, RegexProgram } from "../types.js" */
import { apply, Native, parseJson } from "../core/natives.js";
import { compileRegex } from "../core/text.js";
import { RegexMatcher } from "./regex_matcher.js";

const MAX_QUOTED_URL_LENGTH = 300;
const replaceWithRegex = Native.RegExp.prototype[Symbol.replace];

/** @type {WeakMap<object, RegexProgram>} */
const programs = new Native.WeakMap();

/** @typedef {(message: string) => void} LimitHandler */

/** @param {Pattern} pattern @param {string} url @param {LimitHandler} [onLimit] */
export function testPattern(pattern, url, onLimit) {
  return runRegex(pattern, "", url, (regex) => !!regex.exec(url), onLimit);
}

/**
 * @param {Pattern} pattern @param {string} url @param {string} replacement
 * @param {LimitHandler} [onLimit] @returns {string}
 */
export function replacePattern(pattern, url, replacement, onLimit) {
  const replaceAll = (/** @type {object} */ regex) =>
    apply(replaceWithRegex, regex, [url, replacement]);
  return runRegex(pattern, "g", url, replaceAll, onLimit);
}

/** Mirrors `NativeLimit.allows_text`. @param {NativeLimit} limit @param {string} url */
function isWithinLimit({ maxCost, lengthExponent, repetitionCounts }, url) {
  let cost = (url.length + 1) ** lengthExponent;
  for (const [delimiterClass, count] of repetitionCounts) {
    const regex = compileRegex(delimiterClass, "g");
    regex.lastIndex = 0;
    // Each delimiter advances the binomial coefficient by one row.
    for (let row = 1; cost <= maxCost && regex.test(url); row++) cost *= (row + count) / row;
  }
  return cost <= maxCost;
}

/**
 * Call `operation` with the engine for `url`.
 * @template T @param {Pattern} pattern @param {string} flags @param {string} url
 * @param {(regex: RegExp | RegexMatcher) => T} operation @param {LimitHandler} [onLimit]
 */
function runRegex(pattern, flags, url, operation, onLimit) {
  if (typeof pattern === "string") return operation(compileRegex(pattern, flags));
  if (pattern.nativeLimit && isWithinLimit(pattern.nativeLimit, url)) {
    return operation(compileRegex(pattern.source, flags));
  }
  const program = programs.get(pattern) ?? parseJson(pattern.program);
  programs.set(pattern, program);
  const matcher = new RegexMatcher(program, url);
  const result = operation(matcher);
  if (matcher.hasExceededLimit) {
    onLimit?.(
      `The pattern ${pattern.name} backtracks too much on ${url.slice(0, MAX_QUOTED_URL_LENGTH)}` +
        ", which counts as no match. Remove its nested repetition or its backreference.",
    );
  }
  return result;
}
