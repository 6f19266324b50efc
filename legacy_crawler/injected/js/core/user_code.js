/** Compiles the task's functions, builds their context, and formats what they throw and log. */

/** @import { AnyRecord, Config, PageWindow } from "../types.js" */
import { toJson } from "./json.js";
import { globalEval, Native, nativeConsole, parseJson } from "./natives.js";
import { defineLazyProperty } from "./patching.js";

const MAX_ERROR_LENGTH = 2000;
const MAX_LOG_LINE_LENGTH = 10_000;

const TASK_POSITION = /\btask(\d*):\/\/(\S+?:\d+):\d+/;

/** @type {Map<string, Function[]>} By source and copy index. */
const functionFactories = new Native.Map();

/**
 * @param {string} source The output of `build_function_factory` in scripts.py.
 * @param {object} scope Names that shadow the page's globals.
 * @param {number} copyIndex Appears in stack traces; see `getCopyIndex`.
 * @returns {Function}
 */
export function compileFunction(source, scope, copyIndex = 0) {
  const factories = functionFactories.get(source) ?? [];
  functionFactories.set(source, factories);
  factories[copyIndex] ??= globalEval(
    source.replace("sourceURL=task:", `sourceURL=task${copyIndex || ""}:`),
  );
  return factories[copyIndex](scope);
}

/** The `copyIndex` of the function that threw `error`, if it has a stack. @param {any} error */
export function getCopyIndex(error) {
  const position = TASK_POSITION.exec(error?.stack ?? "");
  return position && Number(position[1]);
}

/** The first line of the task's code in `stack`, as a message's suffix. @param {string} stack */
export function formatPosition(stack) {
  const position = TASK_POSITION.exec(stack);
  return position ? ` (at ${decodeURI(position[2])})` : "";
}

/** An exception's message, and its line in the task's code. @param {any} error */
export function formatError(error) {
  try {
    const isPlainObject = typeof error === "object" && error !== null && !("message" in error);
    const text = isPlainObject ? toJson(error) : `${error}`;
    const message = text === "[object Object]" ? `${error.message}` : text;
    return message.slice(0, MAX_ERROR_LENGTH) + formatPosition(error?.stack ?? "");
  } catch {
    return "an exception that cannot be converted to a string";
  }
}

/** @param {unknown} value */
function formatValue(value) {
  if (value instanceof Error) return formatError(value);
  try {
    return typeof value === "object" ? toJson(value) : `${value}`;
  } catch {
    return `[${typeof value}]`;
  }
}

/** @param {(level: string, text: string) => void} writeLine */
export function createConsole(writeLine) {
  const shim = Object.create(nativeConsole);
  for (const level of ["log", "info", "debug", "warn", "error", "dir", "table", "trace"]) {
    shim[level] = (/** @type {unknown[]} */ ...values) =>
      writeLine(level, values.map(formatValue).join(" ").slice(0, MAX_LOG_LINE_LENGTH));
  }
  return shim;
}

/**
 * One page's instances of the injected libraries. Each is evaluated on first use.
 * @param {Config["libraries"]} libraries @param {PageWindow} pageWindow
 * @param {(options: AnyRecord, request: AnyRecord) => void} onScriptRequest For `$.getScript`.
 */
export function createLibraries({ jQuery, underscore }, pageWindow, onScriptRequest) {
  /** @type {AnyRecord} */
  const instances = {};
  if (jQuery) {
    defineLazyProperty(instances, "jQuery", () => {
      const module = { exports: /** @type {AnyRecord} */ ({}) };
      jQuery(module, pageWindow, { parse: parseJson });
      module.exports.ajaxPrefilter("script", (/** @type {AnyRecord[]} */ ...[options, , request]) =>
        onScriptRequest(options, request),
      );
      return module.exports;
    });
  }
  if (underscore) {
    defineLazyProperty(instances, "underscoreJs", () => {
      const module = { exports: {} };
      underscore(module, module.exports);
      return module.exports;
    });
  }
  return instances;
}

/**
 * The members that the contexts of pageFunction and interceptRequest share.
 * @param {AnyRecord} libraries @param {string} requestJson @param {string} customDataJson
 */
export function createContext(libraries, requestJson, customDataJson) {
  /** @type {AnyRecord} */
  const context = {};
  defineLazyProperty(context, "request", () => parseJson(requestJson));
  defineLazyProperty(context, "customData", () => parseJson(customDataJson));
  for (const key of ["jQuery", "underscoreJs"]) {
    if (key in libraries) defineLazyProperty(context, key, () => libraries[key]);
  }
  return context;
}
