/** The page's end of the page channel. Python long-polls it for batches of events and calls. */

/** @import { CallResponse } from "../types.js" */
import { toJson } from "./json.js";
import { Native } from "./natives.js";

export class Channel {
  /** @type {object[]} */
  #events = [];
  /** @type {((json: string) => void) | null} */
  #resolvePoll = null;
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #pendingCalls = new Native.Map();
  #lastCallId = 0;
  #logLineCount = 0;
  #maxLogLines;
  /** @type {() => object[]} Returns events that must precede the next one. */
  drainPrecedingEvents = () => [];

  /** @param {number} maxLogLines */
  constructor(maxLogLines) {
    this.#maxLogLines = maxLogLines;
  }

  get hasEvents() {
    return this.#events.length > 0;
  }

  /** Events that are sent before the next microtask share a batch. @param {object} event */
  sendEvent(event) {
    if (!this.hasEvents) this.scheduleFlush();
    this.#events.push(...this.drainPrecedingEvents(), event);
  }

  /**
   * Resolves with the result of Python's handler, or rejects with its error.
   * @param {object} call @returns {Promise<any>}
   */
  sendCall(call) {
    const callId = ++this.#lastCallId;
    return new Native.Promise((resolve, reject) => {
      this.#pendingCalls.set(callId, { resolve, reject });
      this.sendEvent({ ...call, callId });
    });
  }

  /** @param {CallResponse} response */
  settleCall({ callId, result, error }) {
    const call = this.#pendingCalls.get(callId);
    this.#pendingCalls.delete(callId);
    if (error === undefined) call?.resolve(result);
    else call?.reject(new Error(error));
  }

  /** @param {string} level @param {string} text */
  sendLog(level, text) {
    const excessCount = ++this.#logLineCount - this.#maxLogLines;
    if (excessCount > 1) return;
    this.sendEvent({
      kind: "log",
      level,
      text: excessCount === 1 ? "(the rest is left out)" : text,
    });
  }

  /** @returns {Promise<string>} The next batch, as JSON. */
  pollEvents() {
    return new Native.Promise((resolve) => {
      this.#resolvePoll = resolve;
      this.scheduleFlush();
    });
  }

  async scheduleFlush() {
    await null;
    if (!this.#resolvePoll || !this.hasEvents) return;
    this.#resolvePoll(toJson(this.#events.splice(0)));
    this.#resolvePoll = null;
  }
}
