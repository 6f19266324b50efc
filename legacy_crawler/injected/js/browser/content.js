/** Reads a page's visible content, and detects the regions that change without an action. */

import { getEpochTime, Native } from "../core/natives.js";
import { collapseWhitespace } from "../core/text.js";
import { getClosestElement, isVisible } from "../links/elements.js";

const TIME_OF_DAY = /\d{1,2}:\d\d:\d\d(?:[.,]\d+)?/g;
const EPOCH_TIME = /\b\d{13}\b/g;
const DAY_MS = 86_400_000;
// One change may be late content. A second, or a change in digits only, marks a path as volatile.
const VOLATILE_CHANGE_COUNT = 2;

/** @typedef {{node: Node, element: Element | null, text: string, path: string}} ContentItem */

/** A text node's text, or an element's `href` or `src`. @param {Node} node */
function getNodeContent(node) {
  if (node instanceof Element) return node.getAttribute("href") ?? node.getAttribute("src") ?? "";
  return node instanceof Text ? collapseWhitespace(node.data) : "";
}

/** @param {Node} root @returns {Generator<Node>} */
function* iterateContentNodes(root) {
  const walker = document.createTreeWalker(root);
  for (let /** @type {Node | null} */ node = root; node; node = walker.nextNode()) {
    if (getNodeContent(node)) yield node;
    if (node instanceof Element && node.shadowRoot) yield* iterateContentNodes(node.shadowRoot);
  }
}

/** Returns a memoized function for an element's DOM path, which is stable across renders. */
function createPathGetter() {
  /** @type {Map<Element, string>} */
  const paths = new Native.Map();
  /** @param {Element | null} element @returns {string} */
  return function getPath(element) {
    const parent = element?.parentElement;
    if (!parent) return element?.localName ?? "";
    if (!paths.has(element)) {
      const parentPath = getPath(parent);
      /** @type {Map<string, number>} */
      const counts = new Native.Map();
      for (const child of parent.children) {
        const count = (counts.get(child.localName) ?? 0) + 1;
        counts.set(child.localName, count);
        paths.set(child, child.getAttribute("id") || `${parentPath}/${child.localName}[${count}]`);
      }
    }
    return paths.get(element) ?? "";
  };
}

/** @returns {ContentItem[]} */
export function readContent() {
  const getPath = createPathGetter();
  return [...iterateContentNodes(document)].filter(isVisible).map((node) => {
    const element = getClosestElement(node);
    return { node, element, text: maskTimestamps(getNodeContent(node)), path: getPath(element) };
  });
}

/** Responses and cache-busting URLs contain the current time. @param {string} text */
export function maskTimestamps(text) {
  const maskIfRecent = (/** @type {string} */ digits) =>
    Math.abs(+digits - getEpochTime()) < DAY_MS ? "time" : digits;
  return text.replace(TIME_OF_DAY, "time").replace(EPOCH_TIME, maskIfRecent);
}

/** The regions that background activity changes, such as clocks, tickers and carousels. */
export class VolatileRegions {
  /** @type {WeakSet<Node>} */
  #nodes = new Native.WeakSet();
  /** @type {Map<string, number>} By DOM path. */
  #changeCounts = new Native.Map();

  /** @param {MutationRecord[]} records Mutations by background activity. */
  addMutations(records) {
    const addedRoots = records.flatMap((record) => [...record.addedNodes]);
    const removedRoots = records.flatMap((record) => [...record.removedNodes]);
    const [added, removed] = [addedRoots, removedRoots].map((roots) =>
      roots.flatMap((root) => [...iterateContentNodes(root)]),
    );
    // Content that was rendered again unchanged is not volatile.
    const [newNodes, oldNodes] = [subtractContent(added, removed), subtractContent(removed, added)];
    const getTargets = (/** @type {string} */ type) =>
      records.filter((record) => record.type === type).map(({ target }) => target);
    const edited = getTargets("characterData");
    const reordered = removedRoots
      .filter((node) => node.isConnected)
      .map((node) => node.parentNode);
    for (const node of [
      ...newNodes,
      ...oldNodes,
      ...edited,
      ...getTargets("attributes"),
      ...reordered,
    ]) {
      if (node && !node.contains(document.body)) this.#nodes.add(node);
    }
    const oldTexts = [
      ...oldNodes.map(getNodeContent),
      ...records.map(({ oldValue }) => oldValue ?? ""),
    ];
    this.#countChanges([...edited, ...(oldNodes.length ? newNodes : [])], oldTexts);
  }

  /** An action changed `node`, so it and its ancestors are content. @param {Node | null} node */
  removeNode(node) {
    for (; node; node = node.parentNode) this.#nodes.delete(node);
  }

  /** @param {Node | null} node */
  containsNode(node) {
    while (node && !this.#nodes.has(node)) node = node.parentNode;
    return node !== null;
  }

  /** @param {ContentItem} item */
  containsItem({ node, path }) {
    return this.containsNode(node) || (this.#changeCounts.get(path) ?? 0) >= VOLATILE_CHANGE_COUNT;
  }

  /** @param {Node[]} replacements @param {string[]} oldTexts The texts that they replaced. */
  #countChanges(replacements, oldTexts) {
    const maskDigits = (/** @type {string} */ text) =>
      collapseWhitespace(text).replace(/\d+/g, "0");
    const oldShapes = new Native.Set(oldTexts.map(maskDigits));
    const getPath = createPathGetter();
    const nodesByPath = new Native.Map(
      replacements.map((node) => [getPath(getClosestElement(node)), node]),
    );
    for (const [path, node] of nodesByPath) {
      const increment = oldShapes.has(maskDigits(getNodeContent(node))) ? VOLATILE_CHANGE_COUNT : 1;
      this.#changeCounts.set(path, (this.#changeCounts.get(path) ?? 0) + increment);
    }
  }
}

/** The `nodes` whose content none of `others` has. @param {Node[]} nodes @param {Node[]} others */
function subtractContent(nodes, others) {
  const contents = new Native.Set(others.map(getNodeContent));
  return nodes.filter((node) => !contents.has(getNodeContent(node)));
}
