/**
 * The timer built-ins, captured before a page's scripts can replace them. They are not in
 * natives.js, because the socket guard runs in a worker before it has them.
 */

export const nativeSetTimeout = setTimeout.bind(globalThis);
export const nativeClearTimeout = clearTimeout.bind(globalThis);
export const getMonotonicTime = performance.now.bind(performance);
