/** A text input for values that are invalid while they are partly typed. */

import { html, useState } from "../vendor/preact.js";

/**
 * Calls `onCommit` with the trimmed text on Enter or on blur.
 * @param {{value: string, onCommit: (text: string) => void}} props
 */
export function CommitOnChangeInput({ value, onCommit, ...attributes }) {
  const [pendingText, setPendingText] = useState(/** @type {string | null} */ (null));
  const handleChange = (/** @type {any} */ event) => {
    setPendingText(null);
    onCommit(event.target.value.trim());
  };
  const handleInput = (/** @type {any} */ event) => setPendingText(event.target.value);
  return html`<input
    ...${attributes}
    value=${pendingText ?? value}
    onInput=${handleInput}
    onChange=${handleChange}
  />`;
}
