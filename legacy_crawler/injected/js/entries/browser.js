/** The bundle for every document and frame that the browser loads. */

/** @import { AnyRecord, CallResponse, Config, VisitParameters } from "../types.js" */
import { BrowserPage } from "../browser/browser_page.js";
import { captureDomNatives } from "../browser/dom_natives.js";
import { markParentAsListening } from "../browser/listeners.js";
import {
  assertBodyDecoded,
  dispatchLoadEvent,
  findCancelledUrls,
  getDocumentBytes,
  getLoadState,
  isDocumentEmpty,
} from "../browser/load_state.js";
import { resetTabState } from "../browser/tab_state.js";
import { toJson } from "../core/json.js";
import { overrideGetter, preserveFunctionSources } from "../core/patching.js";

/** Returns the entry points, in a top-level document. @param {Config} config */
export function install(config) {
  // Their requests belong to no tab, so they would bypass interception.
  delete (/** @type {AnyRecord} */ (Navigator.prototype).serviceWorker);
  delete (/** @type {AnyRecord} */ (window).SharedWorker);
  resetTabState();
  preserveFunctionSources();
  // The real window is a few pixels wide, and the emulated viewport does not affect these.
  overrideGetter(window, "outerWidth", config.windowSize.width);
  overrideGetter(window, "outerHeight", config.windowSize.height);
  if (window !== window.top) return markParentAsListening();
  captureDomNatives(window);
  const page = new BrowserPage(config);
  page.installShims();
  return {
    preparePageState: (/** @type {VisitParameters} */ parameters) =>
      page.preparePageState(parameters),
    startVisit(/** @type {VisitParameters} */ parameters) {
      assertBodyDecoded();
      return page.startVisit(parameters);
    },
    pollEvents: () => page.pollEvents(),
    settleCall: (/** @type {CallResponse} */ response) => page.settleCall(response),
    startLinkDiscovery: (/** @type {string[]} */ abortedUrls) =>
      page.startLinkDiscovery(abortedUrls),
    abortStep(/** @type {string} */ error) {
      page.abortStep(error);
      return page.pollEvents();
    },
    waitForRequests: (/** @type {number} */ timeoutMs) => page.waitForRequests(timeoutMs),
    drainTimedOutUrls: () => toJson(page.drainTimedOutUrls()),
    findCancelledUrls: (/** @type {number} */ sinceMs) => toJson(findCancelledUrls(sinceMs)),
    getDocumentBytes,
    isDocumentEmpty,
    getLoadState: () => toJson(getLoadState()),
    dispatchLoadEvent,
  };
}
