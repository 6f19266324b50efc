/**
 * Resolves relative URLs in documents that were parsed from text. Such a document has no URL and
 * cannot be given one, so the properties that depend on it are shimmed.
 */

/** @import { AnyRecord } from "../types.js" */
import {
  apply,
  assign,
  defineProperty,
  getOwnPropertyDescriptor,
  Native,
} from "../core/natives.js";
import { wrapMethod } from "../core/patching.js";
import { resolveUrl } from "../links/urls.js";

export const URL_PART_NAMES = "origin protocol host hostname port pathname search hash".split(" ");

/** @type {WeakMap<Node, DocumentUrl>} */
export const documentUrls = new Native.WeakMap();
/** @type {Record<string, HTMLAnchorElement>} For each charset, a link in a document that has it. */
const linksByCharset = {};

export class DocumentUrl {
  #charset;
  #baseElements;

  /** @param {Document} page @param {string} href */
  constructor(page, href, charset = "utf-8") {
    this.href = href;
    this.#charset = charset;
    this.#baseElements = page.getElementsByTagName("base");
    documentUrls.set(page, this);
    for (const key of ["URL", "documentURI"]) defineProperty(page, key, { get: () => this.href });
  }

  get baseUrl() {
    for (let index = 0; index < this.#baseElements.length; index++) {
      const reference = this.#baseElements[index].getAttribute("href");
      if (reference !== null) return resolveUrl(reference, this.href) || this.href;
    }
    return this.href;
  }

  /** Returns "" for an invalid URL. @param {string} reference @returns {string} */
  resolveReference(reference, baseUrl = this.baseUrl) {
    const url = resolveUrl(reference, baseUrl);
    if (this.#charset === "utf-8" || !/^[^#]*\?[^#]*[\x80-\uffff]/.test(reference)) return url;
    // A query is encoded in its document's charset.
    const link = linksByCharset[this.#charset];
    link.href = `http://localhost/${reference.slice(reference.indexOf("?"))}`;
    return url.replace(/\?[^#]*/, () => link.search);
  }
}

/** Only a downloaded document has a charset other than UTF-8. @param {string} charset */
export async function loadCharset(charset) {
  const request = assign(new XMLHttpRequest(), { responseType: "document" });
  request.open("GET", `data:text/html;charset=${charset},<a></a>`);
  request.send();
  await new Native.Promise((resolve) => (request.onloadend = resolve));
  linksByCharset[charset] = request.response.querySelector("a");
}

/** The name that `document.characterSet` has for a loaded charset. @param {string} charset */
export function getCanonicalCharset(charset) {
  return charset === "utf-8" ? "UTF-8" : linksByCharset[charset].ownerDocument.characterSet;
}

/**
 * @param {{prototype: object}} type @param {string} key
 * @param {(node: any, documentUrl: DocumentUrl) => string} getValue For nodes of parsed documents.
 * @param {(node: any) => void} [beforeSet]
 */
function shimProperty({ prototype }, key, getValue, beforeSet) {
  const { get, set } = /** @type {AnyRecord} */ (getOwnPropertyDescriptor(prototype, key));
  defineProperty(prototype, key, {
    get() {
      const documentUrl = documentUrls.get(this.ownerDocument ?? this);
      return documentUrl ? getValue(this, documentUrl) : apply(get, this, []);
    },
    set(value) {
      beforeSet?.(this);
      if (set) apply(set, this, [value]);
    },
  });
}

/** @param {string} key @returns {(element: Element, documentUrl: DocumentUrl) => string} */
function createUrlGetter(key) {
  const { getAttribute } = Element.prototype;
  const isAction = /action/i.test(key);
  return (element, documentUrl) => {
    const reference = apply(getAttribute, element, [key]);
    if (isAction && !reference) return documentUrl.href;
    if (reference === null) return "";
    const baseUrl = element instanceof HTMLBaseElement ? documentUrl.href : documentUrl.baseUrl;
    return documentUrl.resolveReference(reference, baseUrl) || reference;
  };
}

export function installUrlShims() {
  /** For each property, the elements on which it reflects an attribute as an absolute URL. */
  const typesByProperty = {
    href: [HTMLAnchorElement, HTMLAreaElement, HTMLLinkElement, HTMLBaseElement],
    src: [
      ...[HTMLImageElement, HTMLScriptElement, HTMLIFrameElement, HTMLFrameElement],
      ...[HTMLMediaElement, HTMLSourceElement, HTMLTrackElement, HTMLEmbedElement],
      HTMLInputElement,
    ],
    action: [HTMLFormElement],
    formAction: [HTMLButtonElement, HTMLInputElement],
    poster: [HTMLVideoElement],
    data: [HTMLObjectElement],
    cite: [HTMLQuoteElement, HTMLModElement],
  };
  shimProperty(Node, "baseURI", (_, documentUrl) => documentUrl.baseUrl);
  for (const [key, types] of Object.entries(typesByProperty)) {
    for (const type of types) shimProperty(type, key, createUrlGetter(key));
  }
  const makeHrefAbsolute = (/** @type {HTMLAnchorElement} */ link) =>
    link.hasAttribute("href") && link.setAttribute("href", link.href);
  for (const type of [HTMLAnchorElement, HTMLAreaElement]) {
    wrapMethod(type.prototype, "toString", (_, link) => link.href);
    for (const part of URL_PART_NAMES) {
      const getPart = (/** @type {HTMLAnchorElement} */ link) =>
        /** @type {AnyRecord | null} */ (Native.URL.parse(link.href))?.[part] ?? "";
      shimProperty(type, part, getPart, makeHrefAbsolute);
    }
  }
}
