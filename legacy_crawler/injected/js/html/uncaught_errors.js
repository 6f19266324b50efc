/**
 * Attributes uncaught exceptions to the visits of the shared tab. Each open visit runs its own
 * copy of the page function, so a stack trace identifies the visit.
 */

/** @import { Visit } from "../visit.js" */
import { formatError, getCopyIndex } from "../core/user_code.js";

/** @type {(Visit | null)[]} By copy index. */
const openVisits = [];

/** Returns the lowest free copy index, so that few copies are compiled. @param {Visit} visit */
export function registerVisit(visit) {
  const freeIndex = openVisits.indexOf(null);
  const copyIndex = freeIndex < 0 ? openVisits.length : freeIndex;
  openVisits[copyIndex] = visit;
  return copyIndex;
}

/** @param {Visit} visit */
export function unregisterVisit(visit) {
  const copyIndex = openVisits.indexOf(visit);
  if (copyIndex >= 0) openVisits[copyIndex] = null;
}

/** @param {unknown} error */
function reportPageFunctionError(error) {
  const copyIndex = getCopyIndex(error);
  const visits = copyIndex === null ? openVisits.filter(Boolean) : [openVisits[copyIndex]];
  if (visits.length === 1) visits[0]?.reportUncaughtError(formatError(error));
}

/** All visits share the workers' code, and `WorkerRuntime` logs. @param {unknown} error */
function reportWorkerError(error) {
  for (const visit of openVisits) visit?.timeoutCauses.addError(formatError(error));
}

/** @param {boolean} hasWorkers */
export function observeTaskErrors(hasWorkers) {
  const onError = hasWorkers ? reportWorkerError : reportPageFunctionError;
  window.addEventListener("error", (event) => onError(event.error));
  window.addEventListener("unhandledrejection", (event) => onError(event.reason));
}
