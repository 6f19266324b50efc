/** Tracks a page's click and unload listeners, so that unobservable clicks can be skipped. */

/** @import { AnyRecord } from "../types.js" */
import { apply, Native } from "../core/natives.js";
import { wrapMethod } from "../core/patching.js";

const CLICK_EVENTS = /^(?:click|DOMActivate)$/;
const UNLOAD_EVENTS = ["beforeunload", "pageswap", "pagehide", "visibilitychange", "unload"];

export class ListenerTracker {
  /** @type {WeakSet<object>} */
  #clickTargets = new Native.WeakSet();
  #hasAddedUnloadListener = false;

  install() {
    wrapMethod(EventTarget.prototype, "addEventListener", (addEventListener, target, args) => {
      if (CLICK_EVENTS.test(args[0])) this.#clickTargets.add(target ?? window);
      else if (UNLOAD_EVENTS.includes(args[0])) this.#hasAddedUnloadListener = true;
      return apply(addEventListener, target, args);
    });
    // A click on a slotted element passes through the shadow tree, which may be closed.
    wrapMethod(Element.prototype, "attachShadow", (attachShadow, host, args) => {
      this.#clickTargets.add(host);
      return apply(attachShadow, host, args);
    });
  }

  /** Whether a script of the page may run when the page is unloaded. */
  hasUnloadListener() {
    const targets = /** @type {AnyRecord[]} */ ([window, document]);
    const hasHandler = (/** @type {string} */ type) =>
      targets.some((target) => target[`on${type}`]);
    return this.#hasAddedUnloadListener || window.length > 0 || UNLOAD_EVENTS.some(hasHandler);
  }

  /** Whether a script of the page may observe a click on `element`. @param {Element} element */
  hasClickListener(element) {
    if (this.#clickTargets.has(window) || window.onclick) return true;
    for (let /** @type {AnyRecord | null} */ node = element; node; node = node.parentNode) {
      if (this.#clickTargets.has(node) || node.onclick || node.shadowRoot) return true;
    }
    return false;
  }
}

/**
 * Call it in a frame. The parent could add listeners through a same-origin frame's unwrapped
 * `addEventListener`, so its tracker must assume that it has one.
 */
export function markParentAsListening() {
  window.frameElement?.ownerDocument.addEventListener("click", () => {});
}
