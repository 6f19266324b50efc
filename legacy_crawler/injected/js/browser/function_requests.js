/** Tracks the page function's requests, which must finish before the page becomes read-only. */

/** @import { Visit } from "../visit.js" */
import { apply, Native } from "../core/natives.js";
import { wrapMethod } from "../core/patching.js";
import { sleep, waitWhile } from "../core/waiting.js";
import { resolveUrl } from "../links/urls.js";
import { Dom } from "./dom_natives.js";

// The page's own long polls look the same as the function's GET requests, so these get less time.
const PENDING_GET_TIMEOUT_MS = 250;

export class FunctionRequests {
  /** @type {Set<{method: string}>} */
  #pending = new Native.Set();
  #isTracking = false;
  /** Whether a request other than a GET was sent while the page function ran. */
  hasWritten = false;

  /** `ActivityTracker` reports fetch and XHR, and `NavigationShim` forms that target a frame. */
  wrapSendBeacon() {
    wrapMethod(Navigator.prototype, "sendBeacon", (sendBeacon, receiver, args) => {
      const isQueued = apply(sendBeacon, receiver, args);
      if (isQueued && this.#isTracking) this.#trackBeacon(resolveUrl(args[0], document.baseURI));
      return isQueued;
    });
  }

  /** @param {Visit} visit */
  trackUntilResult(visit) {
    this.#pending.clear();
    this.#isTracking = true;
    this.hasWritten = false;
    // HTTP libraries send a few microtasks after they are called.
    visit.onResult = () => sleep(0).then(() => (this.#isTracking = false));
  }

  /** @param {string} method @returns {() => void} To be called when the request has ended. */
  trackRequest(method) {
    const request = { method: method.toUpperCase() };
    if (this.#isTracking) {
      this.#pending.add(request);
      this.hasWritten ||= request.method !== "GET";
    }
    return () => void this.#pending.delete(request);
  }

  /** @param {number} writeTimeoutMs For requests other than GET. */
  async waitForPendingRequests(writeTimeoutMs) {
    const hasWrite = () => [...this.#pending].some(({ method }) => method !== "GET");
    await waitWhile(() => this.#pending.size > 0, PENDING_GET_TIMEOUT_MS);
    await waitWhile(hasWrite, writeTimeoutMs);
  }

  /** Only resource timing reports the end of a beacon. @param {string} url */
  #trackBeacon(url) {
    const endRequest = this.trackRequest("POST");
    const observer = new Dom.PerformanceObserver((entries) => {
      if (!entries.getEntriesByName(url).length) return;
      observer.disconnect();
      endRequest();
    });
    observer.observe({ type: "resource" });
  }
}
