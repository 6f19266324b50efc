/**
 * Records, along a click path, which elements need no discovery click. Such a click makes the
 * document read-only, so the path would have to be replayed on a new copy of the page.
 */

/** @import { Candidate, Config } from "../types.js" */
import { Native } from "../core/natives.js";
import { hashText } from "../core/text.js";
import { getHref, getLinkText } from "../links/elements.js";
import { isOtherPage } from "../links/urls.js";

export class ClickSamples {
  /** @type {Map<Element, {shape: string, href: string | null}>} As they were before the click. */
  #clickedElements = new Native.Map();
  /** @type {Map<string, string | null>} By shape; null if a click led elsewhere than its href. */
  #navigationTypes = new Native.Map();
  #hasUnattributedNavigation = false;
  #knownTypes;
  #config;

  /** @param {Record<string, string>} knownTypes From earlier page states. @param {Config} config */
  constructor(knownTypes, config) {
    this.#knownTypes = knownTypes;
    this.#config = config;
  }

  /** @param {Element} element @returns {string | undefined} */
  getNavigationType(element) {
    return this.#knownTypes[this.#hashShape(element)];
  }

  /** @param {Element} element */
  addSample(element) {
    const shape = this.#hashShape(element);
    this.#clickedElements.set(element, { shape, href: getHref(element) });
    if (!this.#navigationTypes.has(shape)) this.#navigationTypes.set(shape, "");
  }

  /** @param {Candidate} candidate @param {Element | undefined} element @param {boolean} isRejected */
  recordNavigation({ type, url }, element, isRejected) {
    const sample = element && this.#clickedElements.get(element);
    if (sample && url === sample.href && type !== "FormSubmitted") {
      if (this.#navigationTypes.get(sample.shape) === "")
        this.#navigationTypes.set(sample.shape, type);
    } else if (!isRejected) {
      if (sample) this.#navigationTypes.set(sample.shape, null);
      this.#hasUnattributedNavigation ||= !element;
    }
  }

  /** The known types, plus the shapes whose clicks led only to their href or to no accepted link. */
  exportTypes() {
    const types = { ...this.#knownTypes };
    let count = Object.keys(types).length;
    this.#navigationTypes.forEach((type, shape) => {
      if (type === null || this.#hasUnattributedNavigation) return;
      if (count++ < this.#config.limits.maxClickSamples) types[shape] = type;
    });
    return types;
  }

  /** Equal for the elements that a template repeats. @param {Element} element */
  #hashShape(element) {
    const markup = [element, element.parentElement].map((node) => [
      node?.localName,
      node?.getAttribute("class"),
      node?.getAttributeNames().map((name) => `${name}=${!!node.getAttribute(name)}`),
    ]);
    const isLink = isOtherPage(getHref(element), location.href, this.#config);
    const action = isLink ? "" : [getLinkText(element), element.getAttribute("href")];
    return hashText(`${markup} ${element.getAttribute("onclick")} ${action}`.replace(/\d+/g, ""));
  }
}
