/** A tab is reused for many pages. This clears what its earlier pages left in it. */

/** Call it in every new document, before the page's scripts run. */
export function resetTabState() {
  if (window === window.top) {
    if (window.navigation?.activation?.navigationType === "reload") return;
    if (window.name) window.name = "";
  } else if (isOriginInUse()) return;
  try {
    sessionStorage.clear();
  } catch {
    // An opaque origin has no storage.
  }
}

/**
 * Whether another document of the current page has this frame's origin, or the frame's previous
 * document had it. A cross-origin frame cannot learn of frames that the page has already removed.
 */
function isOriginInUse() {
  return (
    location.ancestorOrigins.contains(window.origin) ||
    !!window.navigation?.activation?.from ||
    containsSameOriginWindow(/** @type {Window} */ (window.top))
  );
}

/** @param {Window} root @returns {boolean} */
function containsSameOriginWindow(root) {
  // A cross-origin window has a null prototype.
  if (root !== window && Object.getPrototypeOf(root) !== null && root.origin === window.origin)
    return true;
  for (let index = 0; index < root.length && root[index]; index++) {
    if (containsSameOriginWindow(root[index])) return true;
  }
  return false;
}
