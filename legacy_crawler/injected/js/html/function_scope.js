/** Lets the task's functions, which expect a real window, run against a `WindowShim`. */

/** @import { AnyRecord, Config } from "../types.js" */
import { Native } from "../core/natives.js";

const DOCUMENT_LOCATION = /\b(document|ownerDocument)(?=\s*\??\.\s*location\b)/g;
const TYPEOF_OPERAND = /(?<=\btypeof[\s(]+)[\p{ID_Continue}$]+/gu;

/**
 * `document.location` cannot be redefined, so it becomes `document.defaultView.location`.
 * Strings, comments and regular expressions are left unchanged.
 * @param {string} source
 */
export function rewriteDocumentLocation(source) {
  // An inserted "@" is a syntax error everywhere except in a literal or a comment.
  const isCode = (/** @type {number} */ offset) => {
    try {
      new Function(`${source.slice(0, offset)}@${source.slice(offset)}`);
      return false;
    } catch {
      return true;
    }
  };
  return source.replace(DOCUMENT_LOCATION, (name, _, offset) =>
    isCode(offset) ? `${name}.defaultView` : name,
  );
}

/**
 * Apply `rewriteDocumentLocation` to each of the task's functions.
 * @param {Config} config @returns {Config}
 */
export function rewriteTaskFunctions(config) {
  const rewriteSource = (/** @type {string | null} */ source) =>
    source && rewriteDocumentLocation(source);
  return {
    ...config,
    pageFunction: rewriteSource(config.pageFunction),
    interceptRequest: rewriteSource(config.interceptRequest),
    levels: config.levels.map((level) => ({
      ...level,
      urlTransformation: rewriteSource(level.urlTransformation),
    })),
  };
}

/**
 * Returns a function that creates a page's global scope. The scope has every name, so that an
 * assignment without `var` stays on its page. It therefore throws the ReferenceError for an
 * undefined name itself, unless the task's code may apply `typeof` to that name.
 * @param {Config} config
 */
export function createScopeFactory({ pageFunction, interceptRequest, levels }) {
  const code = [
    pageFunction,
    interceptRequest,
    ...levels.map((level) => level.urlTransformation),
  ].join("\n");
  const typeofOperands = new Native.Set(code.match(TYPEOF_OPERAND));
  const usesEval = /\beval\b/.test(code);
  return (/** @type {AnyRecord} */ pageWindow) =>
    new Proxy(Object.create(null), {
      has: () => true,
      set: (_, name, value) => Reflect.set(pageWindow, name, value),
      get(_, name) {
        if (typeof name === "symbol") return undefined;
        if (name in pageWindow || usesEval || typeofOperands.has(name)) return pageWindow[name];
        throw new ReferenceError(`${name} is not defined`);
      },
    });
}
