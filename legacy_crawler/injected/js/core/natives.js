/**
 * References to built-ins, captured before a page's scripts can replace them. Every JavaScript
 * runtime has these; browser/dom_natives.js captures those of the DOM.
 */

export const { parse: parseJson, stringify: stringifyJson } = JSON;
export const { defineProperty, getOwnPropertyDescriptor, assign } = Object;
export const { apply, construct } = Reflect;
export const Native = { Date, FormData, Map, Promise, Proxy, RegExp, Set, URL, WeakMap, WeakSet };
export const globalEval = eval;
export const nativeConsole = console;
export const getEpochTime = Date.now;
