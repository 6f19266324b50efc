/** JSON serialization that a page's libraries cannot alter. */

/** @import { AnyRecord } from "../types.js" */
import { defineProperty, getOwnPropertyDescriptor, stringifyJson } from "./natives.js";

const dateToJson = Date.prototype.toJSON;
/** @type {AnyRecord[]} */
const PROTOTYPES = [Date, Object, Array, String, Number, Boolean].map((type) => type.prototype);

/**
 * Serialize `value`, ignoring `toJSON` methods that libraries add to built-in prototypes, and
 * replacing lone surrogates, which UTF-8 cannot encode.
 * @param {unknown} value
 */
export function toJson(value) {
  /** @type {[AnyRecord, PropertyDescriptor][]} */
  const overrides = [];
  for (const prototype of PROTOTYPES) {
    const descriptor = getOwnPropertyDescriptor(prototype, "toJSON");
    if (descriptor?.configurable && descriptor.value !== dateToJson) {
      overrides.push([prototype, descriptor]);
      if (prototype === PROTOTYPES[0]) prototype.toJSON = dateToJson;
      else delete prototype.toJSON;
    }
  }
  try {
    const json = stringifyJson(value) ?? "null";
    if (!json.includes("\\ud")) return json;
    return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) =>
      escape[1] === "u" ? "\ufffd" : escape,
    );
  } finally {
    for (const [prototype, descriptor] of overrides)
      defineProperty(prototype, "toJSON", descriptor);
  }
}
