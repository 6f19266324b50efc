/** Formats numbers, times and identifiers for display. */

/** @param {number} number */
export const formatCount = (number) => number.toLocaleString("en");

/** @param {number} number @param {string} noun */
export const formatQuantity = (number, noun) =>
  `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} timestamp */
export const formatDateTime = (timestamp) =>
  new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number | null} seconds */
export function formatDuration(seconds) {
  if (seconds === null) return "–";
  const wholeSeconds = Math.round(seconds);
  if (wholeSeconds < 60) return `${wholeSeconds} s`;
  if (wholeSeconds < 3600) return `${Math.floor(wholeSeconds / 60)} min ${wholeSeconds % 60} s`;
  return `${Math.floor(wholeSeconds / 3600)} h ${Math.floor((wholeSeconds % 3600) / 60)} min`;
}

/**
 * Convert an identifier to sentence case: `maxCrawledPages` to "Max crawled pages".
 * @param {string} name
 */
export function formatLabel(name) {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " ").toLowerCase();
  const capitalized = words.charAt(0).toUpperCase() + words.slice(1);
  return capitalized
    .replace(/\b(url|css|http|html|get)(?=s?\b)/gi, (acronym) => acronym.toUpperCase())
    .replace("jquery", "jQuery")
    .replace("apify", "Apify")
    .replace("robots txt", "robots.txt")
    .replace("underscore js", "Underscore");
}

/** @param {unknown} value */
export const formatJson = (value) => JSON.stringify(value, null, 2);
