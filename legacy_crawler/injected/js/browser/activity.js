/**
 * Tracks the requests, timers and messages that an action (the load, a click or a scroll) causes,
 * so that the crawler waits only for those. The rest, such as a carousel, is background activity.
 */

/** @import { AnyRecord } from "../types.js" */
/** @import { FunctionRequests } from "./function_requests.js" */
import { apply, assign, construct, globalEval, Native } from "../core/natives.js";
import { getMonotonicTime, nativeSetTimeout } from "../core/timers.js";
import { wrapConstructor, wrapMethod } from "../core/patching.js";
import { drainMicrotasks, sleep, waitWhile } from "../core/waiting.js";
import { resolveUrl } from "../links/urls.js";

// A chain of callbacks becomes background activity once its delays add up to this.
const MAX_CHAIN_DELAY_MS = 3000;
const MIN_TIMER_DELAY_MS = 16;
const ASSUMED_REQUEST_DELAY_MS = 100;
const MAX_POLL_INTERVAL_MS = 1000;
const MESSAGE_RESPONSE_TIMEOUT_MS = 3000;

/**
 * @typedef {object} Cause The origin of the running code.
 * @property {boolean} isBackground
 * @property {number} delayMs The sum of the delays since the action.
 * @property {string} [timerSignature] The delay and source of the running timer, if any.
 */

export class ActivityTracker {
  /** Timers with a longer delay are background activity. */
  maxTimerDelayMs = 1000;
  pendingRequestCount = 0;
  /** @type {Cause} Code of unknown origin is attributed to the action. */
  cause = { isBackground: false, delayMs: 0 };
  lastCausedAt = -Infinity;
  /** @type {(recipient: EventTarget) => boolean} True where no response can arrive. */
  isMessageDiscarded = () => false;
  /** @type {Set<number | object>} The action's timers, animations and pending messages. */
  #pendingTasks = new Native.Set();
  /** @type {Set<{url: string, actionIndex: number, startedAt: number}>} Caused by any action. */
  #openRequests = new Native.Set();
  /** 0 for the load. The work of an earlier action is background activity. */
  #actionIndex = 0;
  /** @type {Set<string>} Signatures of timers that stay in the background when restarted. */
  #periodicTimers = new Native.Set();
  #isInstalled = false;
  #hasWrappedRequests = false;
  #functionRequests;

  /** @param {FunctionRequests} functionRequests */
  constructor(functionRequests) {
    this.#functionRequests = functionRequests;
  }

  get isBusy() {
    return this.pendingRequestCount > 0 || this.#pendingTasks.size > 0;
  }

  /** Whether timers and messages that start now are attributed to the action. */
  get #isInActionChain() {
    return !this.cause.isBackground && this.cause.delayMs < MAX_CHAIN_DELAY_MS;
  }

  /** Attribute the work that starts from now on to a new action. */
  beginAction() {
    this.install();
    this.#actionIndex++;
    this.pendingRequestCount = 0;
    this.#pendingTasks.clear();
    this.setCause({ isBackground: false, delayMs: 0 });
  }

  /** @param {number} timeoutMs */
  waitUntilIdle(timeoutMs) {
    return waitWhile(() => this.isBusy, timeoutMs);
  }

  /** Call it after waiting for the action's requests for up to `resourceTimeout`. */
  markRequestsTimedOut() {
    for (const request of this.#openRequests) {
      if (request.actionIndex === this.#actionIndex) request.startedAt = -Infinity;
    }
  }

  /** The URLs of the requests that are still open after `timeoutMs`. @param {number} timeoutMs */
  drainTimedOutUrls(timeoutMs) {
    const latestStartTime = getMonotonicTime() - timeoutMs;
    const urls = [];
    for (const request of this.#openRequests) {
      if (request.startedAt > latestStartTime) continue;
      this.#openRequests.delete(request);
      urls.push(resolveUrl(request.url, document.baseURI));
    }
    return urls;
  }

  /** @param {Cause} cause @param {() => Promise<unknown>} waitForExpiry */
  async setCause(cause, waitForExpiry = () => sleep(0)) {
    this.cause = cause;
    if (!cause.isBackground) this.lastCausedAt = getMonotonicTime();
    await waitForExpiry();
    if (this.cause === cause) this.cause = { isBackground: false, delayMs: 0 };
  }

  /** Count a request as pending until the returned function is called. */
  beginRequest(method = "GET", url = "") {
    const actionIndex = this.#actionIndex;
    const { isBackground, delayMs } = this.cause;
    const isCaused = !isBackground && delayMs < MAX_CHAIN_DELAY_MS + this.maxTimerDelayMs;
    if (isCaused) this.pendingRequestCount++;
    const request = { url, actionIndex, startedAt: getMonotonicTime() };
    if (isCaused && url) this.#openRequests.add(request);
    const endFunctionRequest = this.#functionRequests.trackRequest(method);
    let hasEnded = false;
    return () => {
      if (hasEnded) return;
      hasEnded = true;
      endFunctionRequest();
      this.#openRequests.delete(request);
      const isCurrent = isCaused && actionIndex === this.#actionIndex;
      if (isCurrent) this.pendingRequestCount--;
      this.setCause({ isBackground: !isCurrent, delayMs: delayMs + ASSUMED_REQUEST_DELAY_MS });
    };
  }

  install() {
    if (this.#isInstalled) return;
    this.#isInstalled = true;
    this.#wrapTimers("setTimeout", "clearTimeout");
    this.#wrapTimers("setInterval", "clearInterval");
    this.#wrapTimers("requestAnimationFrame", "cancelAnimationFrame");
    this.wrapRequests();
    this.#wrapAsyncMethod(ReadableStreamDefaultReader.prototype, "read");
    for (const name of ["json", "text", "arrayBuffer", "blob"])
      this.#wrapAsyncMethod(Response.prototype, name);
    observeInstances("WebSocket", (socket) => this.#trackMessages(socket, "send", socket));
    observeInstances("Worker", (worker) => this.#trackMessages(worker, "postMessage", worker));
    observeInstances("EventSource", (source) => this.#trackMessages({}, "", source));
    // Frameworks schedule rendering through a MessageChannel.
    observeInstances("MessageChannel", ({ port1, port2 }) => {
      this.#trackMessages(port1, "postMessage", port2);
      this.#trackMessages(port2, "postMessage", port1);
    });
  }

  wrapRequests() {
    if (this.#hasWrappedRequests) return;
    this.#hasWrappedRequests = true;
    this.#wrapAsyncMethod(window, "fetch", ([input, init]) => [
      `${init?.method ?? input?.method ?? "GET"}`,
      `${input?.url ?? input}`,
    ]);
    this.#wrapXhr();
  }

  /**
   * jQuery steps all animations in one timer, so each step gets the cause of its own animation.
   * @param {() => void} flushMutations Processes the pending DOM mutations under the current cause.
   */
  wrapJqueryAnimations(flushMutations) {
    const effects = /** @type {AnyRecord} */ (window).jQuery?.fx ?? {};
    wrapMethod(effects, "timer", (startTimer, receiver, [step]) => {
      const chainStartedAt = getMonotonicTime() - this.cause.delayMs;
      if (this.#isInActionChain && step.anim) this.#pendingTasks.add(step);
      step.anim?.always(() => this.#pendingTasks.delete(step));
      const runStep = () => {
        flushMutations();
        const delayMs = getMonotonicTime() - chainStartedAt;
        this.setCause({ isBackground: !this.#pendingTasks.has(step), delayMs });
        const isRunning = step();
        flushMutations();
        return isRunning;
      };
      return apply(startTimer, receiver, [assign(runStep, step)]);
    });
  }

  #wrapXhr() {
    /** @type {WeakMap<XMLHttpRequest, string[]>} The method and the URL. */
    const targets = new Native.WeakMap();
    wrapMethod(XMLHttpRequest.prototype, "open", (open, request, args) => {
      targets.set(request, [`${args[0]}`, `${args[1]}`]);
      return apply(open, request, args);
    });
    wrapMethod(XMLHttpRequest.prototype, "send", (send, request, args) => {
      const endRequest = this.beginRequest(...(targets.get(request) ?? []));
      const endIfDone = () => request.readyState % 4 === 0 && endRequest();
      // A capturing listener sets the cause before the page's own listeners run.
      request.addEventListener("readystatechange", endIfDone, true);
      request.addEventListener("loadend", endRequest);
      try {
        return apply(send, request, args);
      } finally {
        endIfDone();
      }
    });
  }

  /**
   * @param {AnyRecord} owner @param {string} name
   * @param {(args: any[]) => string[]} getTarget Returns the request's method and URL.
   */
  #wrapAsyncMethod(owner, name, getTarget = () => []) {
    wrapMethod(owner, name, (original, receiver, args) => {
      const promise = apply(original, receiver, args);
      // A handler on the promise that the page receives would suppress `unhandledrejection`.
      return promise.finally(this.beginRequest(...getTarget(args)));
    });
  }

  /**
   * A received message is background activity, unless it follows one that the action sent.
   * @param {AnyRecord} sender @param {string} methodName @param {EventTarget} recipient
   */
  #trackMessages(sender, methodName, recipient) {
    /** @type {Cause[]} */
    const pendingMessages = [];
    let sentAt = Infinity;
    wrapMethod(sender, methodName, (send, receiver, args) => {
      if (this.#isInActionChain && !this.isMessageDiscarded(recipient)) {
        const cause = { isBackground: false, delayMs: this.cause.delayMs + MIN_TIMER_DELAY_MS };
        pendingMessages.push(cause);
        this.#pendingTasks.add(cause);
        nativeSetTimeout(() => this.#pendingTasks.delete(cause), MESSAGE_RESPONSE_TIMEOUT_MS);
      }
      sentAt = getMonotonicTime();
      return apply(send, receiver, args);
    });
    recipient.addEventListener("message", () => {
      const awaited = pendingMessages.splice(0).filter((cause) => this.#pendingTasks.delete(cause));
      // A framework batches the action's updates with a background message that is in flight.
      const isBackground = this.lastCausedAt < sentAt;
      sentAt = Infinity;
      this.setCause(awaited[0] ?? { isBackground, delayMs: 0 });
    });
  }

  /** @param {string} startName @param {string} cancelName */
  #wrapTimers(startName, cancelName) {
    const isInterval = startName === "setInterval";
    const toTaskKey = (/** @type {number} */ id) =>
      startName === "requestAnimationFrame" ? -id : id;
    wrapMethod(window, startName, (original, receiver, [callback, delay, ...rest]) => {
      const timerDelayMs = Math.max(Number(delay) || 0, MIN_TIMER_DELAY_MS);
      const timerSignature = `${timerDelayMs} ${callback}`;
      const isAwaited = this.#shouldAwaitTimer(timerSignature, timerDelayMs, isInterval);
      let { delayMs } = this.cause;
      const runCallback = (/** @type {unknown[]} */ ...args) => {
        delayMs += timerDelayMs;
        const isBackground = !this.#pendingTasks.has(toTaskKey(id));
        if (!isInterval || delayMs >= MAX_CHAIN_DELAY_MS) this.#pendingTasks.delete(toTaskKey(id));
        this.setCause({ isBackground, delayMs, timerSignature }, drainMicrotasks);
        return typeof callback === "function"
          ? apply(callback, window, args)
          : globalEval(`${callback}`);
      };
      const id = apply(original, receiver, [runCallback, delay, ...rest]);
      if (isAwaited) this.#pendingTasks.add(toTaskKey(id));
      return id;
    });
    wrapMethod(window, cancelName, (original, receiver, args) => {
      this.#pendingTasks.delete(toTaskKey(args[0]));
      // An interval that clears itself was polling for a condition.
      if (isInterval) this.#periodicTimers.delete(this.cause.timerSignature ?? "");
      return apply(original, receiver, args);
    });
  }

  /**
   * Whether to wait for a timer that starts now. A periodic one would delay every action.
   * @param {string} signature @param {number} delayMs @param {boolean} isInterval
   */
  #shouldAwaitTimer(signature, delayMs, isInterval) {
    const isLoading = this.#actionIndex === 0;
    const isRescheduled = this.cause.timerSignature === signature;
    const isPeriodic = isInterval ? isLoading : isRescheduled && this.cause.isBackground;
    // Built-in callbacks, such as a promise's resolver, all have the same source.
    if (isPeriodic && !signature.endsWith("[native code] }")) this.#periodicTimers.add(signature);
    if (isLoading ? isInterval || isRescheduled : this.#periodicTimers.has(signature)) return false;
    return (
      this.#isInActionChain && delayMs <= (isInterval ? MAX_POLL_INTERVAL_MS : this.maxTimerDelayMs)
    );
  }
}

/** @param {string} className A global constructor. @param {(instance: any) => void} onInstance */
function observeInstances(className, onInstance) {
  wrapConstructor(window, className, (original, args, newTarget) => {
    const instance = construct(original, args, newTarget);
    onInstance(instance);
    return instance;
  });
}
