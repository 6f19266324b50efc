/** Detects whether a click changed the page's content, and identifies each page state by a hash. */

/** @import { AnyRecord, ClickStep } from "../types.js" */
/** @import { ActivityTracker } from "./activity.js" */
/** @import { ContentItem } from "./content.js" */
import { Native } from "../core/natives.js";
import { getMonotonicTime } from "../core/timers.js";
import { hashText } from "../core/text.js";
import { drainMicrotasks, waitWhile } from "../core/waiting.js";
import { DISABLED } from "../links/elements.js";
import { readContent, VolatileRegions } from "./content.js";
import { clickWithPointerEvents, Dom } from "./dom_natives.js";

// A click is complete when its requests and timers are done, and nothing has changed for this long.
const MIN_IDLE_MS = 30;
// How long a click without any effect so far may take to act through an API that is not tracked.
const UNTRACKED_EFFECT_TIMEOUT_MS = 400;
const MAX_CLICK_TIMER_DELAY_MS = 5000;
const MAX_ANIMATION_MS = 1000;
const OBSERVER_OPTIONS = {
  subtree: true,
  childList: true,
  characterDataOldValue: true,
  attributes: true,
};

export class PageStates {
  /** @type {ContentItem[]} */
  latestContent = [];
  /** @type {{fromHash: string, step: ClickStep}[]} The clicks that led to the current state. */
  clickPath = [];
  /** The previous state has click targets left. */
  hasPendingSiblings = false;
  /** @type {ContentItem[] | undefined} The content before the first click. */
  #initialContent;
  #volatileRegions = new VolatileRegions();
  #changedAt = -Infinity;
  #activity;
  #timeoutMs;
  #observer;

  /** @param {ActivityTracker} activity @param {number} timeoutMs For the effects of one click. */
  constructor(activity, timeoutMs) {
    this.#activity = activity;
    this.#timeoutMs = timeoutMs;
    activity.maxTimerDelayMs = MAX_CLICK_TIMER_DELAY_MS;
    activity.beginAction();
    this.#observer = new Dom.MutationObserver((records) => this.#onMutations(records));
    this.#observer.observe(document, OBSERVER_OPTIONS);
    activity.wrapJqueryAnimations(() => this.#onMutations(this.#observer.takeRecords()));
    // A carousel updates the DOM when its transition ends.
    const onAnimationEnd = (/** @type {AnyRecord} */ { target }) =>
      this.#volatileRegions.containsNode(target) &&
      activity.setCause({ isBackground: true, delayMs: 0 });
    for (const type of ["transitionend", "animationend"])
      addEventListener(type, onAnimationEnd, true);
  }

  /** Read the content before a series of clicks. */
  captureContent() {
    this.latestContent = readContent();
    this.#initialContent ??= this.latestContent;
    for (const root of new Native.Set(this.latestContent.map(({ node }) => node.getRootNode()))) {
      if (root instanceof ShadowRoot) this.#observer.observe(root, OBSERVER_OPTIONS);
    }
  }

  /**
   * Click, and wait for the requests and mutations that follow.
   * @param {Element} element @param {() => boolean} hasNavigated
   * @returns {Promise<boolean>} Whether the content changed.
   */
  async clickAndWait(element, hasNavigated = () => false) {
    const clickedAt = getMonotonicTime();
    this.#activity.beginAction();
    clickWithPointerEvents(element);
    await drainMicrotasks();
    if (hasNavigated() && this.#changedAt < clickedAt && !this.#activity.isBusy) return false;
    await this.#waitUntilIdle();
    if (this.#detectChange(element)) return true;
    const idleAt = getMonotonicTime();
    await waitWhile(() => this.#changedAt < idleAt && !hasNavigated(), UNTRACKED_EFFECT_TIMEOUT_MS);
    await this.#waitUntilIdle();
    return this.#detectChange(element);
  }

  /**
   * Equal for equal content, whatever its click path, and "" for the initial content. It hashes
   * the difference from the initial content, so a clock that has not ticked yet cancels out.
   */
  hashContent(content = this.latestContent) {
    const difference = this.#diffContent(content, this.#initialContent ?? []);
    return difference && hashText(difference);
  }

  /** @param {MutationRecord[]} records */
  #onMutations(records) {
    if (!records.length) return;
    if (this.#activity.cause.isBackground) return this.#volatileRegions.addMutations(records);
    this.#changedAt = getMonotonicTime();
    for (const { target, addedNodes } of records) {
      this.#volatileRegions.removeNode(target);
      for (const node of addedNodes) {
        if (!(node instanceof HTMLScriptElement && node.src)) continue;
        const endRequest = this.#activity.beginRequest("GET", node.src);
        for (const type of ["load", "error"]) node.addEventListener(type, endRequest, true);
      }
    }
  }

  /** Update `latestContent`, and return whether it changed. @param {Element} clicked */
  #detectChange(clicked) {
    const previous = this.latestContent;
    const current = (this.latestContent = readContent());
    // A button that disappears, or turns into "No more results", is not new content.
    const control = clicked.closest("a, button");
    const isControl = (/** @type {ContentItem} */ { element }) =>
      !!(control?.contains(element) || element?.closest(DISABLED));
    return !!(
      this.#diffContent(current, previous) && this.#diffContent(current, previous, isControl)
    );
  }

  get #idleMs() {
    return getMonotonicTime() - Math.max(this.#changedAt, this.#activity.lastCausedAt);
  }

  async #waitUntilIdle() {
    const isBusy = () => this.#activity.isBusy || this.#idleMs < MIN_IDLE_MS || this.#isAnimating();
    await waitWhile(isBusy, this.#timeoutMs);
    this.#activity.markRequestsTimedOut();
  }

  /** New content often waits for the old content to fade out. */
  #isAnimating() {
    if (this.#idleMs > MAX_ANIMATION_MS) return false;
    return document.getAnimations().some(({ playState, effect }) => {
      const isShort = Number(effect?.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
      const { target } = /** @type {KeyframeEffect} */ (effect);
      return playState === "running" && isShort && !this.#volatileRegions.containsNode(target);
    });
  }

  /**
   * The multiset difference of the texts in canonical form; "" if there is none.
   * @param {ContentItem[]} current @param {ContentItem[]} previous
   * @param {(item: ContentItem) => boolean} isIgnored
   */
  #diffContent(current, previous, isIgnored = () => false) {
    /** @type {Map<string, number>} */
    const counts = new Native.Map();
    const countTexts = (/** @type {ContentItem[]} */ items, /** @type {number} */ increment) => {
      for (const item of items) {
        if (this.#volatileRegions.containsItem(item) || isIgnored(item)) continue;
        counts.set(item.text, (counts.get(item.text) ?? 0) + increment);
      }
    };
    countTexts(current, 1);
    countTexts(previous, -1);
    return [...counts]
      .filter(([, count]) => count !== 0)
      .map(([text, count]) => `${count} ${text}`)
      .sort()
      .join("\n");
  }
}
