/** Infinite scroll. */

/** @import { Config, Level } from "../types.js" */
/** @import { ActivityTracker } from "./activity.js" */
import { getMonotonicTime } from "../core/timers.js";
import { sleep, waitWhile } from "../core/waiting.js";
import { waitForAnimationFrame } from "./dom_natives.js";

const SCROLL_TIMEOUT_MS = 120_000;
// Some pages poll the scroll position instead of listening for the event.
const GROWTH_TIMEOUT_MS = 400;

/**
 * Scroll as far as the level's simulateScroll, or else maxInfiniteScrollHeight, specifies.
 * @param {Level | undefined} level @param {Config} config @param {ActivityTracker} activity
 */
export async function scrollPage(level, { maxScrollHeight, resourceTimeoutMs }, activity) {
  if (level?.simulateScroll)
    await scrollToEnd(findMainScroller(), Infinity, resourceTimeoutMs, activity);
  else if (maxScrollHeight)
    await scrollToEnd(getPageScroller(), maxScrollHeight, resourceTimeoutMs, activity);
}

function getPageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** The scroll container with the largest scroll range. */
function findMainScroller() {
  const getRange = (/** @type {Element} */ element) => element.scrollHeight - element.clientHeight;
  const isScroller = (/** @type {Element} */ element) =>
    /auto|scroll/.test(getComputedStyle(element).overflowY) &&
    !element.closest("nav, aside, textarea");
  return [...document.querySelectorAll("body, body *")].reduce(
    (best, element) => (getRange(element) > getRange(best) && isScroller(element) ? element : best),
    getPageScroller(),
  );
}

/**
 * Scroll down until the content stops growing or `maxHeight` is reached, then back to the top.
 * @param {Element} scroller @param {number} maxHeight @param {number} idleTimeoutMs
 * @param {ActivityTracker} activity
 */
async function scrollToEnd(scroller, maxHeight, idleTimeoutMs, activity) {
  const deadline = getMonotonicTime() + SCROLL_TIMEOUT_MS;
  const scrollTo = (/** @type {number} */ top) => scroller.scrollTo({ top, behavior: "instant" });
  const waitUntilIdle = async () => {
    await activity.waitUntilIdle(Math.min(idleTimeoutMs, deadline - getMonotonicTime()));
    if (getMonotonicTime() < deadline) activity.markRequestsTimedOut();
  };
  const viewportHeight = Math.min(scroller.clientHeight, innerHeight) || innerHeight;
  // `scrollHeight` does not grow until the content fills the viewport.
  const measureContent = () =>
    scroller.scrollHeight > viewportHeight
      ? scroller.scrollHeight
      : (document.body?.offsetHeight ?? 0) - viewportHeight;
  while (getMonotonicTime() < deadline) {
    const { scrollHeight } = scroller;
    const previousSize = measureContent();
    const targetTop = Math.min(scrollHeight, maxHeight) - viewportHeight;
    activity.beginAction();
    // One viewport for each frame, so that every IntersectionObserver fires.
    for (let top = scroller.scrollTop; top < targetTop && getMonotonicTime() < deadline;) {
      top = Math.min(top + viewportHeight, targetTop);
      scrollTo(top);
      await waitForAnimationFrame();
    }
    if (targetTop <= 0) window.dispatchEvent(new Event("scroll"));
    await waitForAnimationFrame();
    await sleep(0);
    await waitUntilIdle();
    if (scrollHeight >= maxHeight) break;
    await waitWhile(() => measureContent() === previousSize, GROWTH_TIMEOUT_MS);
    await waitUntilIdle();
    if (measureContent() <= previousSize) break;
  }
  scrollTo(0);
}
