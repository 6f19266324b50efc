/** Modal dialogs. The browser traps the focus, and closes them on Escape. */

import { useAction } from "../hooks.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { ErrorNotice } from "./states.js";

/** @param {{title: string, isWide?: boolean, onClose: () => void, children: Markup}} props */
export function Dialog({ title, isWide, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return html`<dialog
    ref=${dialog}
    class=${isWide ? "wide" : null}
    aria-label=${title}
    onClose=${onClose}
  >
    <header class="row">
      <h2>${title}</h2>
      <button class="ghost icon" aria-label="Close" onClick=${() => dialog.current?.close()}>
        ×
      </button>
    </header>
    ${children}
  </dialog>`;
}

/** @param {{itemType: string, description: string, onDelete: () => Promise<unknown>}} props */
export function DeleteButton({ itemType, description, onDelete }) {
  const [isConfirming, setConfirming] = useState(false);
  const action = useAction();
  return html`<button class="ghost" onClick=${() => setConfirming(true)}>Delete</button> ${
    isConfirming &&
    html`<${Dialog} title="Delete this ${itemType}?" onClose=${() => setConfirming(false)}>
      <p>${description}</p>
      <${ErrorNotice} error=${action.error} />
      <footer class="row">
        <button autofocus onClick=${() => setConfirming(false)}>Cancel</button>
        <button
          class="danger"
          disabled=${action.isPending}
          onClick=${() => action.execute(onDelete)}
        >
          Delete ${itemType}
        </button>
      </footer>
    <//>`
  }`;
}
