/** References to the DOM's built-ins, and the operations that must bypass a page's overrides. */

/** @import { PageWindow } from "../types.js" */
import { apply, Native } from "../core/natives.js";

/** @type {ReturnType<typeof readDomNatives>} Set by `captureDomNatives`. */
export let Dom;

/** @param {PageWindow} pageWindow */
function readDomNatives(pageWindow) {
  return {
    MutationObserver: pageWindow.MutationObserver,
    PerformanceObserver: pageWindow.PerformanceObserver,
    addEventListener: pageWindow.EventTarget.prototype.addEventListener,
    click: pageWindow.HTMLElement.prototype.click,
    requestAnimationFrame: pageWindow.requestAnimationFrame.bind(pageWindow),
  };
}

/**
 * Call it before the page's scripts run, and before any shim is installed.
 * @param {PageWindow} pageWindow
 */
export function captureDomNatives(pageWindow) {
  Dom = readDomNatives(pageWindow);
}

/** @returns {Promise<unknown>} */
export function waitForAnimationFrame() {
  return new Native.Promise((resolve) => Dom.requestAnimationFrame(resolve));
}

/** @param {Element} element */
export function clickElement(element) {
  if (element instanceof HTMLElement) apply(Dom.click, element, []);
  else
    element.dispatchEvent(
      new MouseEvent("click", { bubbles: true, cancelable: true, view: window }),
    );
}

/**
 * Dispatch the pointer and mouse events too, for controls that act on them.
 * @param {Element} element
 */
export function clickWithPointerEvents(element) {
  const options = { bubbles: true, cancelable: true, composed: true, pointerType: "mouse" };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
    element.dispatchEvent(new PointerEvent(type, options));
  }
  clickElement(element);
}
