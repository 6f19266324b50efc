/** Waits that use the native timers, and so do not count as activity of the page. */

import { Native } from "./natives.js";
import { getMonotonicTime, nativeSetTimeout } from "./timers.js";

const POLL_INTERVAL_MS = 4;
const MICROTASK_COUNT = 20;

/** @param {number} durationMs @returns {Promise<void>} */
export function sleep(durationMs) {
  return new Native.Promise((resolve) => nativeSetTimeout(resolve, durationMs));
}

/**
 * Poll until `condition` is false or `timeoutMs` has elapsed.
 * @param {() => boolean} condition @param {number} timeoutMs
 */
export async function waitWhile(condition, timeoutMs) {
  const deadline = getMonotonicTime() + timeoutMs;
  while (condition() && getMonotonicTime() < deadline) await sleep(POLL_INTERVAL_MS);
}

/** Let the promise reactions and mutation observers that a callback queued run. */
export async function drainMicrotasks() {
  for (let count = 0; count < MICROTASK_COUNT; count++) await null;
}
