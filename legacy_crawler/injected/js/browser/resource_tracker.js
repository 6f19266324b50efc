/**
 * Tracks the resources that a document has loaded. A page can clear the browser's own list.
 * Every result depends on this code, so it avoids the array methods that pages replace.
 */

/** @import { FailedScript } from "../core/timeout_causes.js" */
import { apply, Native } from "../core/natives.js";
import { wrapMethod } from "../core/patching.js";
import { Dom } from "./dom_natives.js";

const MAX_FAILED_RESOURCES = 10;
const API_RETRY_STATUSES = [408, 429, 503];
const CACHE_BUSTER = /(?<=[?&])_=\d+/;
const SCRIPT_URL = /^[^?#]*\.m?js(?:[?#]|$)/i;

/** @typedef {{url: string, status: number, initiatorType: string}} ResourceResponse */

/** A preloaded or downloaded script has another initiator. @param {ResourceResponse} response */
function isScript({ initiatorType, url }) {
  return initiatorType === "script" || SCRIPT_URL.test(url);
}

/** @param {ResourceResponse} response */
function isOwnScriptOrApiCall(response) {
  if (Native.URL.parse(response.url)?.hostname !== location.hostname) return false;
  return isScript(response) || /^(?:xmlhttprequest|fetch)$/.test(response.initiatorType);
}

export class ResourceTracker {
  /** @type {string[]} */
  #loadedUrls = [];
  /** @type {Map<string, ResourceResponse>} By URL, unless a later request for it succeeded. */
  #errorResponses = new Native.Map();
  /** @type {Set<string>} The URLs of the script elements that fired an error event. */
  #failedScriptUrls = new Native.Set();
  #observer = new Dom.PerformanceObserver((list) => this.#recordEntries(list.getEntries()));

  install() {
    this.#observer.observe({ type: "resource" });
    const onError = (/** @type {Event} */ { target }) =>
      target instanceof HTMLScriptElement && target.src && this.#failedScriptUrls.add(target.src);
    window.addEventListener("error", onError, { capture: true });
    // A fetch gets its timing entry only once its body is read, which an error's rarely is.
    wrapMethod(window, "fetch", (fetch, receiver, args) =>
      apply(fetch, receiver, args).then((/** @type {Response} */ response) => {
        const { url, status } = response;
        this.#recordResponse({ url, status, initiatorType: "fetch" });
        return response;
      }),
    );
  }

  listLoadedUrls() {
    this.#recordEntries(this.#observer.takeRecords());
    return this.#loadedUrls;
  }

  /**
   * The own host's scripts and API calls that met a server error or a rate limit.
   * @param {boolean} hasWritten Whether another try would repeat a write of the page function.
   */
  listFailedResources(hasWritten) {
    const resources = [];
    for (const response of this.#getErrorResponses()) {
      const { url, status } = response;
      const isUnprocessed = API_RETRY_STATUSES.includes(status);
      if (!(isUnprocessed || status >= 500) || !isOwnScriptOrApiCall(response)) continue;
      const isRetryable = !hasWritten && (isUnprocessed || isScript(response));
      if (resources.push({ url, status, isRetryable }) === MAX_FAILED_RESOURCES) break;
    }
    return resources;
  }

  /** The first error status of the own host's scripts and API calls, or 0. */
  findErrorStatus() {
    for (const response of this.#getErrorResponses())
      if (isOwnScriptOrApiCall(response)) return response.status;
    return 0;
  }

  /** The latest first, since the page function loads its scripts after the page. */
  listFailedScripts() {
    const urls = new Native.Set(this.#failedScriptUrls);
    for (const response of this.#getErrorResponses())
      if (isScript(response)) urls.add(response.url);
    /** @type {FailedScript[]} */
    const scripts = [];
    for (const url of urls) {
      const status = this.#errorResponses.get(url.replace(CACHE_BUSTER, ""))?.status;
      scripts.unshift([url, status ? `status ${status}` : ""]);
    }
    return scripts;
  }

  #getErrorResponses() {
    this.#recordEntries(this.#observer.takeRecords());
    return this.#errorResponses.values();
  }

  /** @param {PerformanceEntry[]} entries */
  #recordEntries(entries) {
    for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries)) {
      const { name: url, responseStatus: status, initiatorType } = entry;
      this.#loadedUrls.push(url);
      if (initiatorType !== "fetch") this.#recordResponse({ url, status, initiatorType });
    }
  }

  /** @param {ResourceResponse} response Its status is 0 if the page may not read it. */
  #recordResponse(response) {
    const key = response.url.replace(CACHE_BUSTER, "");
    if (response.status >= 400) this.#errorResponses.set(key, response);
    else if (response.status) this.#errorResponses.delete(key);
  }
}
