/** `localStorage` and `sessionStorage` for pages in the shared tab. */

/** @import { AnyRecord } from "../types.js" */
import { Native } from "../core/natives.js";

const MAX_LOCAL_STORAGES = 1000;

/** @type {Map<string, Storage>} By identity and origin, the least recently used first. */
const localStorages = new Native.Map();

/** @returns {Storage} */
export function createStorage() {
  /** @type {AnyRecord} */
  const storage = Object.create({
    get length() {
      return Object.keys(storage).length;
    },
    key: (/** @type {number} */ index) => Object.keys(storage)[index] ?? null,
    getItem: (/** @type {string} */ key) =>
      Object.hasOwn(storage, key) ? `${storage[key]}` : null,
    setItem: (/** @type {string} */ key, /** @type {unknown} */ value) =>
      void (storage[key] = `${value}`),
    removeItem: (/** @type {string} */ key) => void delete storage[key],
    clear: () => Object.keys(storage).forEach((key) => delete storage[key]),
  });
  return /** @type {Storage} */ (storage);
}

/** @param {string} identity @param {string} origin */
export function getLocalStorage(identity, origin) {
  const key = `${identity} ${origin}`;
  const storage = localStorages.get(key) ?? createStorage();
  localStorages.delete(key);
  localStorages.set(key, storage);
  if (localStorages.size > MAX_LOCAL_STORAGES) localStorages.delete([...localStorages.keys()][0]);
  return storage;
}
