/** URL parsing, uniqueKeys, pseudo-URLs and rewrites. */

/** @import { Config, Rewrite } from "../types.js" */
/** @import { LimitHandler } from "./patterns.js" */
import { assign, Native } from "../core/natives.js";
import { replacePattern, testPattern } from "./patterns.js";

const URL_PARTS = /^(https?):\/\/(?:[^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;

/** @param {string} url */
export function isHttpUrl(url) {
  return URL_PARTS.test(url) && Native.URL.canParse(url);
}

/** Returns "" for an invalid URL. @param {string} url @param {string} base */
export function resolveUrl(url, base) {
  return Native.URL.parse(url, base)?.href ?? "";
}

/** @param {string} url */
export function stripFragment(url) {
  const hashIndex = url.indexOf("#");
  return hashIndex < 0 ? url : url.slice(0, hashIndex);
}

/** Without its "#". @param {string} url */
export function getFragment(url) {
  return url.slice(stripFragment(url).length + 1);
}

/** @param {string} url */
export function stripCredentials(url) {
  if (!url.includes("@") || !isHttpUrl(url)) return url;
  return assign(new Native.URL(url), { username: "", password: "" }).href;
}

/**
 * The default uniqueKey of an HTTP URL.
 * @param {string} url @param {Pick<Config, "considerUrlFragment">} config
 */
export function computeUniqueKey(url, { considerUrlFragment }) {
  const parts = URL_PARTS.exec(url) ?? [];
  const scheme = parts[1].toLowerCase();
  const defaultPort = scheme === "https" ? /:443$/ : /:80$/;
  const host = parts[2].trim().toLowerCase().replace(defaultPort, "");
  const path = parts[3].trim().replace(/\/$/, "");
  const query = (parts[4] ?? "")
    .trim()
    .split("&")
    .filter((parameter) => parameter && !parameter.startsWith("utm_"))
    .sort()
    .join("&");
  const fragment = considerUrlFragment ? (parts[5] ?? "").trim() : "";
  return `${scheme}://${host}${path}${query && "?"}${query}${fragment && "#"}${fragment}`;
}

/**
 * Whether `url` is an HTTP URL with a uniqueKey other than that of `pageUrl`.
 * @param {string | null} url @param {string} pageUrl @param {Config} config
 */
export function isOtherPage(url, pageUrl, config) {
  return (
    !!url && isHttpUrl(url) && computeUniqueKey(url, config) !== computeUniqueKey(pageUrl, config)
  );
}

/**
 * Whether any pseudo-URL matches, and the first label among those that do.
 * @param {string} url @param {Pick<Config, "considerUrlFragment" | "purls">} config
 * @param {LimitHandler} [onLimit]
 */
export function matchPseudoUrls(url, { considerUrlFragment, purls }, onLimit) {
  const subject = considerUrlFragment ? url : stripFragment(url);
  let isMatch = false;
  for (let index = 0; index < purls.length; index++) {
    const purl = purls[index];
    if (subject.startsWith(purl[0]) && testPattern(purl[1], subject, onLimit)) {
      if (purl[2]) return { isMatch: true, label: purl[2] };
      isMatch = true;
    }
  }
  return { isMatch, label: null };
}

/**
 * @param {string} url @param {Pick<Config, "allowedClickRequests">} config
 * @param {LimitHandler} [onLimit]
 */
export function isAllowedClickRequest(url, { allowedClickRequests }, onLimit) {
  return allowedClickRequests.some((pattern) => testPattern(pattern, stripFragment(url), onLimit));
}

/**
 * Returns null if a rewrite blocks `url`.
 * @param {string} url @param {Rewrite[]} rewrites @param {LimitHandler} [onLimit]
 */
export function rewriteUrl(url, rewrites, onLimit) {
  let rewritten = rewrites.length ? resolveUrl(url, url) : url;
  for (const rewrite of rewrites) {
    if (!rewrite.conditions.every((pattern) => testPattern(pattern, rewritten, onLimit))) continue;
    if (rewrite.block) return null;
    for (const [pattern, replacement] of rewrite.replacements) {
      rewritten = replacePattern(pattern, rewritten, replacement, onLimit);
    }
    rewritten = Native.URL.parse(rewritten)?.href ?? rewritten;
  }
  return rewritten;
}
