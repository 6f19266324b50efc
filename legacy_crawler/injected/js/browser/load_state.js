/** Reports the progress of the document's load, from navigation and resource timing. */

/** @import { AnyRecord } from "../types.js" */
import { Native } from "../core/natives.js";
import { getMonotonicTime } from "../core/timers.js";
import { getHref } from "../links/elements.js";
import { isHttpUrl } from "../links/urls.js";

const BLOCKING_ELEMENTS = "script[src]:not([async], [nomodule]), link[rel~=stylesheet i][href]";
// An empty body takes up to this size in any content coding.
const MAX_EMPTY_ENCODED_BYTES = 32;
// A page may replace `performance`.
const getEntriesByType = performance.getEntriesByType.bind(performance);

function getNavigationTiming() {
  return /** @type {PerformanceNavigationTiming} */ (getEntriesByType("navigation")[0]);
}

export function isDocumentEmpty() {
  return (
    getNavigationTiming().decodedBodySize === 0 && !document.querySelector("head > *, body > *")
  );
}

/**
 * Chromium reports no error for a truncated compressed body.
 * The loader converts this message to a load error.
 */
export function assertBodyDecoded() {
  const timing = getNavigationTiming();
  if (timing?.decodedBodySize === 0 && timing.encodedBodySize > MAX_EMPTY_ENCODED_BYTES) {
    throw new Error("truncated compressed body");
  }
}

/** The decompressed size of the document, or null while it is being received. */
export function getDocumentBytes() {
  const { responseEnd, decodedBodySize } = getNavigationTiming();
  return responseEnd ? decodedBodySize : null;
}

function listResourceTimings() {
  return /** @type {PerformanceResourceTiming[]} */ (getEntriesByType("resource"));
}

/** What the load event is waiting for. */
export function getLoadState() {
  const entries = listResourceTimings();
  const loadedUrls = new Native.Set(entries.map((entry) => entry.name));
  const responseTimes = entries
    .filter(({ initiatorType }) => !/xmlhttprequest|fetch|beacon/.test(initiatorType))
    .map((entry) => entry.responseEnd);
  const timing = getNavigationTiming();
  const now = getMonotonicTime();
  return {
    timeMs: now,
    isParsed: timing.domContentLoadedEventStart > 0,
    idleMs: now - Math.max(timing.responseEnd || now, ...responseTimes),
    pendingUrls: [...document.querySelectorAll(BLOCKING_ELEMENTS)]
      .filter((element) => /^$|script|module|css/i.test(element.getAttribute("type") ?? ""))
      .map((element) => /** @type {AnyRecord} */ (element).src ?? getHref(element))
      .filter((url) => isHttpUrl(url) && !loadedUrls.has(url)),
  };
}

/**
 * The scripts, XHRs and fetches that `Page.stopLoading` has cancelled.
 * @param {number} sinceMs The `timeMs` of the last load state before that command.
 */
export function findCancelledUrls(sinceMs) {
  // A preloaded script has the initiator type of its link element.
  const scriptUrls = new Native.Set([...document.scripts].map((script) => script.src));
  return listResourceTimings()
    .filter(({ responseEnd }) => responseEnd >= sinceMs)
    .filter(
      ({ initiatorType, name }) =>
        /script|xmlhttprequest|fetch/.test(initiatorType) || scriptUrls.has(name),
    )
    .map(({ name }) => name);
}

/** `Page.stopLoading` cancels the load event, which the page's scripts wait for. */
export function dispatchLoadEvent() {
  window.dispatchEvent(new Event("load"));
}
