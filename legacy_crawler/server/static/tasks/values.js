/** Normalizes the short forms of a task's values, and updates objects immutably. */

/** @param {unknown} value */
export const parseBoolean = (value) => /^(?:true|1|yes|on)$/i.test(`${value}`);

/** @param {any} value @returns {any[]} */
export const toArray = (value) =>
  value == null || value === "" ? [] : Array.isArray(value) ? value : [value];

/**
 * Normalize start URLs, pseudo-URLs or headers to an array of objects.
 * @param {any} value
 * @returns {JsonObject[]}
 */
export function toEntries(value) {
  const isMap =
    value?.constructor === Object &&
    !["value", "file", "requestsFromUrl"].some((key) => key in value);
  if (isMap) return Object.entries(value).map(([key, item]) => ({ key, value: item }));
  const items =
    typeof value === "string" ? value.split("\n").filter((line) => line.trim()) : toArray(value);
  return items.map((item) => (item?.constructor === Object ? item : { value: item }));
}

/** @param {JsonObject} input @returns {JsonObject} */
export const getFirstStartUrl = (input) =>
  toEntries(input.startUrls).find(({ value }) => value) ?? {};

/**
 * Return a copy of `fields` with `changes` applied. Undefined values are omitted.
 * @param {JsonObject} fields
 * @param {JsonObject} changes
 */
export function applyChanges(fields, changes) {
  return Object.fromEntries(
    Object.entries({ ...fields, ...changes }).filter(([, value]) => value !== undefined),
  );
}

/** @template T @param {T[]} list */
export const omitIfEmpty = (list) => (list.length ? list : undefined);

/** @param {ValidationError[]} validationErrors @param {string} path */
export function filterErrorsByPath(validationErrors, path) {
  return validationErrors.filter(
    ({ field }) => field === path || field.startsWith(`${path}.`) || field.startsWith(`${path}[`),
  );
}
