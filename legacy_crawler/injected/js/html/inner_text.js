/** `innerText` for documents without layout: it is derived from the tags, not from CSS. */

import { defineProperty, getOwnPropertyDescriptor } from "../core/natives.js";

const BLOCK_TAGS = new Set(
  `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
   figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol
   optgroup option p pre search section summary table tbody td tfoot th thead tr ul`.split(/\s+/),
);
const HIDDEN_TAGS = new Set(["script", "style", "template", "noscript", "head", "iframe"]);

// A form's fields shadow its properties, so these call the prototype's getters.
const getTag = (/** @type {Node} */ node) => Reflect.get(Element.prototype, "localName", node);
const getFirstChild = (/** @type {Node} */ node) => Reflect.get(Node.prototype, "firstChild", node);
const getNextSibling = (/** @type {Node} */ node) =>
  Reflect.get(Node.prototype, "nextSibling", node);

/** @param {Element} root */
export function computeInnerText(root) {
  if (HIDDEN_TAGS.has(root.localName)) return root.textContent ?? "";
  /** @type {string[]} */
  const lines = [];
  let line = "";
  let isPreformatted = false;
  const endLine = (keepsEmptyLine = false) => {
    const text = isPreformatted ? line.trimEnd() : line.replace(/[ \t\n\r\f]+/g, " ").trim();
    if (text || keepsEmptyLine) lines.push(text);
    line = "";
  };
  // The parser limits the depth to 512, so recursion is safe.
  const appendNode = (/** @type {Node} */ node) => {
    if (node instanceof Text) line += node.data;
    const tag = node instanceof Element && getTag(node);
    if (!tag || HIDDEN_TAGS.has(tag)) return;
    if (tag === "br") return endLine(true);
    const isBlock = BLOCK_TAGS.has(tag);
    const wasPreformatted = isPreformatted;
    if (isBlock) endLine();
    isPreformatted ||= tag === "pre";
    for (let child = getFirstChild(node); child; child = getNextSibling(child)) appendNode(child);
    if (isBlock) endLine();
    isPreformatted = wasPreformatted;
  };
  appendNode(root);
  endLine();
  return lines.join("\n").trim();
}

export function installInnerTextShim() {
  defineProperty(HTMLElement.prototype, "innerText", {
    ...getOwnPropertyDescriptor(HTMLElement.prototype, "innerText"),
    get() {
      return computeInnerText(this);
    },
  });
}
