/** Hooks for asynchronous loads and actions, the route, window events and the document title. */

import { useEffect, useState } from "./vendor/preact.js";

/**
 * Call `load` `delayMs` after `dependencies` change, and then every `refreshMs` if that is set. The
 * previous value is retained during a reload.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} dependencies
 * @param {{refreshMs?: number, delayMs?: number}} options
 */
export function useLoad(load, dependencies, { refreshMs = 0, delayMs = 0 } = {}) {
  const [state, setState] = useState(
    /** @type {{value?: T, error?: Error, isLoading: boolean}} */ ({ isLoading: true }),
  );
  const [reloadCount, setReloadCount] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    const loadValue = async () => {
      try {
        const value = await load();
        if (isCurrent) setState({ value, isLoading: false });
      } catch (error) {
        if (isCurrent)
          setState(({ value }) => ({
            value,
            error: /** @type {Error} */ (error),
            isLoading: false,
          }));
      }
      if (isCurrent && refreshMs) timer = setTimeout(loadValue, refreshMs);
    };
    setState(({ value }) => ({ value, isLoading: true }));
    let timer = setTimeout(loadValue, delayMs);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [...dependencies, refreshMs, reloadCount]);
  return { ...state, reload: () => setReloadCount((previous) => previous + 1) };
}

/** Track an operation that the user starts: whether it is pending, and its error. */
export function useAction() {
  const [state, setState] = useState(
    /** @type {{isPending: boolean, error?: Error}} */ ({ isPending: false }),
  );
  const execute = async (/** @type {() => Promise<unknown>} */ operation) => {
    setState({ isPending: true });
    try {
      await operation();
      setState({ isPending: false });
    } catch (error) {
      setState({ isPending: false, error: /** @type {Error} */ (error) });
    }
  };
  return { ...state, execute };
}

/** Return the path segments of the URL fragment, after `#/`. */
export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useWindowEvent("hashchange", () => setHash(location.hash));
  return hash.split("/").slice(1);
}

/** @param {string} name @param {(event: any) => void} listener */
export function useWindowEvent(name, listener) {
  useEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  });
}

/** @param {string} title */
export function useTitle(title) {
  useEffect(() => void (document.title = `${title} · legacy-crawler`), [title]);
}
