/** Detects a password field that a visitor would see, which suggests a sign-in form. */

// Many ordinary pages have a closed sign-in dialog. Without layout, only its markup shows that.
const HIDDEN =
  "[hidden], [aria-hidden=true], dialog:not([open]), " +
  "[style*='display:none' i], [style*='display: none' i]";

/** @param {Element} input */
function isDisplayed(input) {
  const isRendered = input.ownerDocument === document;
  return isRendered ? input.checkVisibility({ visibilityProperty: true }) : !input.closest(HIDDEN);
}

/** Searches open shadow roots too. @param {Document | ShadowRoot} root @returns {boolean} */
export function hasPasswordField(root) {
  for (const input of root.querySelectorAll("input[type=password i]")) {
    if (isDisplayed(input)) return true;
  }
  for (const { shadowRoot } of root.querySelectorAll("*")) {
    if (shadowRoot && hasPasswordField(shadowRoot)) return true;
  }
  return false;
}
