/** Lists the elements that can be picked, with their boxes in the page's screenshot. */

import { CONTROLS, getHref, getLinkText, INPUT_BUTTONS, LINKS } from "../links/elements.js";

const MAX_SCREENSHOT_HEIGHT = 12_000;
const MAX_ELEMENTS_PER_KIND = 4000;
// Each call evaluates the bundle again, so the list is kept on the isolated world's global object.
const ELEMENTS_KEY = Symbol.for("pickableElements");

/** The elements from the last call of `scanPage`. @returns {Element[]} */
export function getPickableElements() {
  return Reflect.get(globalThis, ELEMENTS_KEY);
}

/** @param {number} index */
export function getPickableElement(index) {
  const element = getPickableElements()[index];
  if (!element?.isConnected)
    throw new Error("the page has changed since its screenshot was taken; open it again");
  return element;
}

export function scanPage() {
  window.scrollTo({ left: 0, top: 0, behavior: "instant" });
  const width = window.innerWidth;
  const pageHeight = Math.max(document.documentElement.scrollHeight, window.innerHeight);
  const height = Math.min(pageHeight, MAX_SCREENSHOT_HEIGHT);
  const kinds = /** @type {Map<Element, string>} */ (new Map());
  const counts = /** @type {Record<string, number>} */ ({});
  for (const element of document.querySelectorAll("body *")) {
    const kind = classifyElement(element);
    if (!kind || !isInScreenshot(element, width, height)) continue;
    counts[kind] = (counts[kind] ?? 0) + 1;
    if (counts[kind] <= MAX_ELEMENTS_PER_KIND) kinds.set(element, kind);
  }
  Reflect.set(globalThis, ELEMENTS_KEY, [...kinds.keys()]);
  const elements = [...kinds].map(([element, kind]) => ({
    kind,
    box: getBoundingBox(element),
    text: `${element.localName === "img" ? "Image " : ""}${getLinkText(element)}`.slice(0, 200),
    url: kind === "link" ? getHref(element)?.slice(0, 2000) : null,
  }));
  return {
    url: location.href,
    title: document.title,
    width,
    height,
    isCut: pageHeight > height,
    elements,
  };
}

/** @param {Element} element */
function classifyElement(element) {
  if (element.matches(LINKS)) return "link";
  if (element.matches(`${CONTROLS}, ${INPUT_BUTTONS}`)) return "control";
  const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return hasText || element.localName === "img" ? "content" : null;
}

/** @param {Element} element @param {number} width @param {number} height */
function isInScreenshot(element, width, height) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const [x, y, boxWidth, boxHeight] = getBoundingBox(element);
  return (
    boxWidth > 1 &&
    boxHeight > 1 &&
    x < width &&
    y < height &&
    x + boxWidth > 0 &&
    y + boxHeight > 0
  );
}

/** An inline link's own box does not include an image inside it. @param {Element} element */
function getBoundingBox(element) {
  const parts =
    getComputedStyle(element).display === "inline" ? [element, ...element.children] : [element];
  const boxes = parts
    .map((part) => part.getBoundingClientRect())
    .filter((box) => box.width && box.height);
  if (!boxes.length) return [0, 0, 0, 0];
  const left = Math.min(...boxes.map((box) => box.left));
  const top = Math.min(...boxes.map((box) => box.top));
  const right = Math.max(...boxes.map((box) => box.right));
  const bottom = Math.max(...boxes.map((box) => box.bottom));
  return [left, top, right - left, bottom - top].map(Math.round);
}
