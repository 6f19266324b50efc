/** Empty, loading and error states, findings, and the run status badge. */

import { formatLabel } from "../format.js";
import { html } from "../vendor/preact.js";

/** @param {{title: string, hint: Markup, children?: Markup}} props */
export function EmptyState({ title, hint, children }) {
  return html`<div class="empty-state">
    <h2>${title}</h2>
    <p>${hint}</p>
    ${children && html`<div class="row">${children}</div>`}
  </div>`;
}

/** @param {{children?: Markup}} props */
export function LoadingIndicator({ children = "Loading…" }) {
  return html`<p class="loading" role="status">${children}</p>`;
}

/** @param {{error?: Error, onRetry?: () => void}} props */
export function ErrorNotice({ error, onRetry }) {
  if (!error) return null;
  return html`<div class="notice error" role="alert">
    <span>${error.message}</span>
    ${onRetry && html`<button onClick=${onRetry}>Try again</button>`}
  </div>`;
}

/**
 * @template T
 * @param {{value?: T, error?: Error, reload: () => void}} state
 * @param {(value: T) => Markup} renderValue
 */
export function renderLoadState({ value, error, reload }, renderValue) {
  return html`<${ErrorNotice}
      error=${error}
      onRetry=${reload}
    />${value === undefined ? !error && html`<${LoadingIndicator} />` : renderValue(value)}`;
}

/** The server's explanations of an empty or thin result. @param {{findings: string[]}} props */
export function Findings({ findings }) {
  if (!findings.length) return null;
  return html`<section class="card findings">
    <h2>Diagnosis</h2>
    ${findings.map((finding) => html`<p>${finding}</p>`)}
  </section>`;
}

/** @type {Record<string, string>} */
const STATUS_CLASSES = { SUCCEEDED: "success", RUNNING: "running", READY: "", FAILED: "error" };

/** @param {{status: string}} props */
export function StatusBadge({ status }) {
  return html`<span class="badge ${STATUS_CLASSES[status] ?? "warning"}"
    >${status === "READY" ? "Waiting" : formatLabel(status)}</span
  >`;
}

/**
 * `basePath` is omitted from each field path.
 * @param {{validationErrors: ValidationError[], basePath: string}} props
 */
export function ValidationErrorList({ validationErrors, basePath }) {
  return validationErrors.map(({ field, message, isWarning }) => {
    const path = field
      .slice(basePath.length)
      .replace(/\[(\d+)\]/g, (_, index) => ` ${Number(index) + 1}`);
    const fieldLabel = path
      .replace(/^ (?=\d)/, "Entry ")
      .replace(/\.value$|^\./, "")
      .replaceAll(".", ", ");
    const text = fieldLabel
      ? `${fieldLabel}: ${message}`
      : message.charAt(0).toUpperCase() + message.slice(1);
    return html`<p class="validation-error ${isWarning ? "warning" : "error"}" role="alert">
      ${text}
    </p>`;
  });
}
