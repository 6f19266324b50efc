/** Builds the request that submitting a form would send. */

/** @import { Candidate } from "../types.js" */
import { apply, Native } from "../core/natives.js";
import { getEnclosingHref, getHref, LINKS } from "./elements.js";
import { resolveUrl } from "./urls.js";

export const SUBMIT_TYPES = /^(?:submit|image)$/;
const BOUNDARY = "----LegacyCrawlerFormBoundary7MA4YWxkTrZu0gW";

/**
 * A field can shadow a property of its form, such as `action`, so this reads the attribute.
 * @param {HTMLFormElement} form @param {Element | null} submitter @param {string} name
 */
export function getFormAttribute(form, submitter, name) {
  const formValue = apply(Element.prototype.getAttribute, form, [name]);
  return (submitter?.getAttribute(`form${name}`) ?? formValue ?? "").trim();
}

/** @param {HTMLFormElement} form @param {Element | null} submitter */
export function getFormMethod(form, submitter) {
  return getFormAttribute(form, submitter, "method").toLowerCase();
}

/**
 * The `href` of the enclosing link, or the `action` of a submit button's form.
 * @param {Element} element
 */
export function getTargetUrl(element) {
  const href = getEnclosingHref(element);
  const button = /** @type {HTMLButtonElement | null} */ (element.closest("button, input"));
  if (href || !button?.form || !SUBMIT_TYPES.test(button.type)) return href;
  return resolveUrl(getFormAttribute(button.form, button, "action"), element.baseURI);
}

/** A field may be outside its form. @param {HTMLFormElement} form */
function findPasswordInputs(form) {
  const root = /** @type {ParentNode} */ (apply(Node.prototype.getRootNode, form, []));
  /** @type {NodeListOf<HTMLInputElement>} */
  const inputs = root.querySelectorAll("input[type=password i][name]");
  return [...inputs];
}

/** URL-encode `text` in the form's charset. @param {HTMLFormElement} form @param {string} text */
function encodeText(form, text) {
  const isUtf8 = /^\s*utf-?8/i.test(getFormAttribute(form, null, "accept-charset"));
  const encodeAscii = (/** @type {string} */ character) =>
    `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return text.replace(/[^\w*.\-\x80-\uffff]|[\x80-\uffff]+/g, (match) => {
    if (match === " ") return "+";
    if (match < "\x80") return encodeAscii(match);
    if (isUtf8) return encodeURIComponent(match.toWellFormed());
    // A link's query is encoded in its document's charset, as a form's fields are.
    const link = form.ownerDocument.createElement("a");
    link.href = `http://localhost/?${match}`;
    return link.search.slice(1).replace(/[^\w*.%-]/g, encodeAscii);
  });
}

/**
 * @typedef {object} FormEncoder
 * @property {string} contentType
 * @property {(name: string, value: string | File) => string} encodeField
 * @property {(fields: string[]) => string} joinFields
 * @property {(name: string) => [string, string]} getDelimiters The texts around a field's value.
 */

/** @param {HTMLFormElement} form @param {string} enctype @returns {FormEncoder} */
function createEncoder(form, enctype) {
  const toText = (/** @type {string | File} */ value) =>
    typeof value === "string" ? value.replace(/\r?\n|\r/g, "\r\n") : value.name;
  if (enctype === "multipart/form-data") {
    const quoteName = (/** @type {string} */ name) =>
      `name="${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
    const emptyFile = '; filename=""\r\nContent-Type: application/octet-stream\r\n\r\n';
    return {
      contentType: `${enctype}; boundary=${BOUNDARY}`,
      encodeField: (name, value) =>
        `--${BOUNDARY}\r\nContent-Disposition: form-data; ${quoteName(name)}` +
        `${typeof value === "string" ? `\r\n\r\n${toText(value)}` : emptyFile}\r\n`,
      joinFields: (fields) => `${fields.join("")}--${BOUNDARY}--\r\n`,
      getDelimiters: (name) => [`${quoteName(name)}\r\n\r\n`, "\r\n"],
    };
  }
  if (enctype === "text/plain") {
    return {
      contentType: enctype,
      encodeField: (name, value) => `${name}=${toText(value)}\r\n`,
      joinFields: (fields) => fields.join(""),
      getDelimiters: (name) => [`\r\n${name}=`, "\r\n"],
    };
  }
  return {
    contentType: "application/x-www-form-urlencoded",
    encodeField: (name, value) => `${encodeText(form, name)}=${encodeText(form, toText(value))}`,
    joinFields: (fields) => fields.join("&"),
    getDelimiters: (name) => [`&${encodeText(form, name)}=`, "&"],
  };
}

/**
 * @param {HTMLFormElement} form @param {HTMLElement | null} submitter @param {string} pageUrl
 * @returns {Candidate}
 */
export function buildFormCandidate(form, submitter, pageUrl) {
  const isPost = getFormMethod(form, submitter) === "post";
  const action = getFormAttribute(form, submitter, "action");
  const url = action ? resolveUrl(action, form.ownerDocument.baseURI) : pageUrl;
  const enctype = isPost ? getFormAttribute(form, submitter, "enctype").toLowerCase() : "";
  const encoder = createEncoder(form, enctype);
  /** @type {string[]} */
  const fields = [];
  const formData = new Native.FormData(form, submitter);
  formData.forEach((value, name) => fields.push(encoder.encodeField(name, value)));
  const body = encoder.joinFields(fields);
  const passwords = findPasswordInputs(form).map((input) => encoder.getDelimiters(input.name));
  if (!isPost) {
    const urlWithQuery = url.replace(/^([^?#]*)[^#]*/, (_, path) => `${path}?${body}`);
    return { type: "FormSubmitted", url: urlWithQuery, passwords };
  }
  const override = formData.get("_method") ?? Native.URL.parse(url)?.searchParams.get("_method");
  return {
    type: "FormSubmitted",
    url,
    method: "POST",
    postData: body,
    contentType: encoder.contentType,
    passwords,
    methodOverride: `${override ?? ""}`,
  };
}

/**
 * Whether a POST form has a `_method` of DELETE, PUT or PATCH, or its action is the `href` of the
 * link that submits it, as with `data-method` links and sign-out links.
 * @param {Candidate} candidate
 */
export function isWritingForm({ type, method, url, methodOverride, element }) {
  if (type !== "FormSubmitted" || method !== "POST") return false;
  if (/^(?:delete|put|patch)$/i.test(methodOverride ?? "")) return true;
  const link = element?.closest(LINKS);
  return !!link && /^[^#]/.test(link.getAttribute("href") ?? "") && getHref(link) === url;
}
