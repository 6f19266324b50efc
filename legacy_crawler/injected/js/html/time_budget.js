/**
 * Timeouts in the shared tab. While one page blocks the main thread, the other pages' budgets are
 * not charged, so a slow or infinite loop exhausts only its own.
 */

import { Native } from "../core/natives.js";
import { getMonotonicTime } from "../core/timers.js";

const CHARGE_INTERVAL_MS = 100;

/** @type {Set<TimeBudget>} */
const openBudgets = new Native.Set();
/** @type {TimeBudget | null} */
let runningBudget = null;

export class TimeBudget {
  isPaused = false;
  #chargedAt = getMonotonicTime();
  /** How long its own code has run since `#chargedAt`. */
  #executionMs = 0;
  #onExhausted;

  /** @param {number} timeoutMs 0 for no limit. @param {() => void} onExhausted */
  constructor(timeoutMs, onExhausted) {
    this.remainingMs = timeoutMs || Infinity;
    this.#onExhausted = onExhausted;
    openBudgets.add(this);
  }

  /** Charge the duration of `callback` to this budget. @template T @param {() => T} callback */
  runCharged(callback) {
    expireInterruptedBudget();
    const startedAt = getMonotonicTime();
    runningBudget = this;
    try {
      return callback();
    } finally {
      runningBudget = null;
      this.#executionMs += getMonotonicTime() - startedAt;
    }
  }

  chargeElapsedTime() {
    const now = getMonotonicTime();
    const waitMs = this.isPaused ? 0 : Math.min(now - this.#chargedAt, 2 * CHARGE_INTERVAL_MS);
    this.remainingMs -= Math.max(waitMs, this.#executionMs);
    this.#chargedAt = now;
    this.#executionMs = 0;
    if (this.remainingMs <= 0 && this.close()) this.#onExhausted();
  }

  /** @returns {boolean} Whether it was open. */
  close() {
    return openBudgets.delete(this);
  }
}

/**
 * Terminating a script skips its `finally`, which leaves `runningBudget` set. A loop after an
 * `await` is not detected here; its function never finishes, and times out.
 */
function expireInterruptedBudget() {
  if (runningBudget) runningBudget.remainingMs = 0;
  runningBudget = null;
}

/**
 * Run the task's code outside Python's call, which would be terminated with it, and after any
 * pending health check.
 * @param {() => unknown} callback
 */
export function postBackgroundTask(callback) {
  // A terminated task is rejected, and its budget reports the timeout.
  scheduler.postTask(callback, { priority: "background" }).catch(() => {});
}

export function startChargingBudgets() {
  setInterval(() => {
    expireInterruptedBudget();
    openBudgets.forEach((budget) => budget.chargeElapsedTime());
  }, CHARGE_INTERVAL_MS);
}
