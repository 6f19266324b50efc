/** Finds links and controls, and reads their text, URL, target and visibility. */

/** @import { AnyRecord } from "../types.js" */
import { collapseWhitespace } from "../core/text.js";
import { resolveUrl } from "./urls.js";

export const LINKS = "a[href], area[href]";
export const CONTROLS = "a, button, summary, [onclick], [role=button], [role=link], [role=tab]";
export const INPUT_BUTTONS = "input[type=button i], input[type=submit i], input[type=image i]";
export const DISABLED = ":disabled, [aria-disabled=true]";

/** @param {string} selector */
export function isXPath(selector) {
  return /^[/(]/.test(selector);
}

/** @param {string} selector CSS or XPath. @param {Document} page @returns {Element[]} */
export function queryElements(selector, page) {
  if (!isXPath(selector)) return [...page.querySelectorAll(selector)];
  const nodes = page.evaluate(selector, page, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const elements = [];
  for (let index = 0; index < nodes.snapshotLength; index++) {
    const node = /** @type {AnyRecord} */ (nodes.snapshotItem(index));
    elements.push(node.tagName ? node : (node.ownerElement ?? node.parentElement));
  }
  return elements.filter(Boolean);
}

/** The text that rules match; for an image link, its `alt`. @param {Element} element */
export function getLinkText(element) {
  const text =
    element.localName === "input" ? /** @type {AnyRecord} */ (element).value : element.textContent;
  const image = element.hasAttribute("alt") ? element : element.querySelector("[alt]");
  return collapseWhitespace(text) || collapseWhitespace(image?.getAttribute("alt"));
}

/** The absolute URL in the element's `href`, or null. @param {Element} element */
export function getHref(element) {
  const { href } = /** @type {AnyRecord} */ (element);
  if (typeof href === "string") return href || null;
  const attribute = element.getAttribute("href") ?? href?.baseVal;
  return attribute ? resolveUrl(attribute, element.baseURI) : null;
}

/** The `href` of the link that a click on `element` bubbles to. @param {Element} element */
export function getEnclosingHref(element) {
  return getHref(element.closest(LINKS) ?? element);
}

/** The URL in an `onclick` handler, found without running it. @param {Element} element */
export function findOnclickUrl(element) {
  const code = element.getAttribute("onclick") ?? "";
  const navigation =
    /(?:location(?:\.href\s*=|\s*=|\.(?:assign|replace)\s*\()|(?:window\.|(?<![.\w]))open\s*\()\s*(['"`])(.*?)\1/;
  const urlLike = /^(?:https?:\/\/|\.{0,2}\/|\?\w)\S*$|^[\w-]+(?:\/|\.[a-z]{2,5}(?:$|[?#]))\S*$/i;
  const literals = [...code.matchAll(/(['"`])((?:\\.|(?!\1)[^\\])*)\1/g)].map((match) => match[2]);
  const unescapeLiteral = (/** @type {string} */ text) => text.replace(/\\(.)/g, "$1");
  const url =
    navigation.exec(code)?.[2] ?? literals.find((text) => urlLike.test(unescapeLiteral(text)));
  return url ? resolveUrl(unescapeLiteral(url), element.baseURI) : null;
}

/**
 * The name of the other window or frame in a `target` attribute, or null.
 * @param {string | null} target
 */
export function parseTarget(target) {
  return target && !/^_(?:self|top|parent)$/i.test(target) ? target : null;
}

/** @param {unknown} name @param {Document} page */
export function findFrame(name, page) {
  if (!name || typeof name !== "string") return null;
  return [...page.getElementsByName(name)].find((element) => element.matches("iframe, frame"));
}

/** `node` if it is an element, or else its parent or shadow host. @param {Node} node */
export function getClosestElement(node) {
  if (node instanceof Element) return node;
  return node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement;
}

/** @param {Node} node */
export function isVisible(node) {
  let element = getClosestElement(node);
  // An element with `display: contents` has no box, but its text is rendered.
  while (element && !element.checkVisibility() && getComputedStyle(element).display === "contents")
    element = element.parentElement;
  return !!element?.checkVisibility({ visibilityProperty: true });
}

/** Whether a user could click `element`. @param {Element} element */
export function isClickable(element) {
  if (element.closest(DISABLED) || getComputedStyle(element).pointerEvents === "none") return false;
  return element.localName === "area" || isVisible(element);
}
