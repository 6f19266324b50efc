/** Replaces properties, methods and constructors of the page's objects. */

/** @import { AnyRecord } from "../types.js" */
import { apply, defineProperty, getOwnPropertyDescriptor, Native } from "./natives.js";

/** @type {WeakMap<Function, Function>} The innermost target of each proxy that `wrapFunction` made. */
const originals = new Native.WeakMap();
const getOriginal = originals.get.bind(originals);
const setOriginal = originals.set.bind(originals);

/** @param {AnyRecord} owner @param {string} name @param {ProxyHandler<any>} handler */
function wrapFunction(owner, name, handler) {
  const original = owner[name];
  if (typeof original !== "function") return false;
  const proxy = new Native.Proxy(original, handler);
  setOriginal(proxy, getOriginal(original) ?? original);
  owner[name] = proxy;
  return true;
}

/**
 * Does nothing if `owner` has no such method.
 * @param {AnyRecord} owner @param {string} name
 * @param {(original: Function, receiver: any, args: any[]) => any} replacement
 */
export function wrapMethod(owner, name, replacement) {
  wrapFunction(owner, name, { apply: replacement });
}

/**
 * Does nothing if `owner` has no such constructor.
 * @param {AnyRecord} owner @param {string} name
 * @param {(original: Function, args: any[], newTarget: Function) => object} replacement
 */
export function wrapConstructor(owner, name, replacement) {
  if (wrapFunction(owner, name, { construct: replacement })) {
    owner[name].prototype.constructor = owner[name];
  }
}

/**
 * Make the accessor property `name` of `owner` return `value`.
 * @param {object} owner @param {string} name @param {unknown} value
 */
export function overrideGetter(owner, name, value) {
  const descriptor = getOwnPropertyDescriptor(owner, name) ?? {};
  if (wrapFunction(descriptor, "get", { apply: () => value }))
    defineProperty(owner, name, descriptor);
}

/** Make `toString()` of a wrapper return the source of its original; a proxy's has no name. */
export function preserveFunctionSources() {
  wrapMethod(Function.prototype, "toString", (toString, receiver) =>
    apply(toString, getOriginal(receiver) ?? receiver, []),
  );
}

/**
 * Define a writable property whose value is computed when it is first read.
 * @param {object} target @param {string} key @param {() => unknown} compute
 */
export function defineLazyProperty(target, key, compute) {
  /** @param {unknown} value */
  const setValue = (value) => {
    defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  defineProperty(target, key, {
    get: () => setValue(compute()),
    set: setValue,
    enumerable: true,
    configurable: true,
  });
}
