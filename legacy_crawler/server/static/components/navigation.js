/** Tabs, segmented controls and pagination. */

import { formatCount } from "../format.js";
import { html } from "../vendor/preact.js";

/**
 * @param {{baseUrl: string, current: string, tabs: [name: string, title: string,
 *   badge?: number][]}} props
 */
export function Tabs({ baseUrl, current, tabs }) {
  return html`<nav class="tabs" aria-label="Views">
    ${tabs.map(
      ([name, title, badge]) =>
        html`<a href="${baseUrl}/${name}" aria-current=${name === current ? "page" : null}>
          ${title}${badge ? html`<span class="badge error">${formatCount(badge)}</span>` : null}
        </a>`,
    )}
  </nav>`;
}

/**
 * @param {{label: string, value: string, options: Record<string, string>,
 *   onChange: (value: string) => void}} props
 */
export function SegmentedControl({ label, value, options, onChange }) {
  return html`<div class="segmented-control" role="group" aria-label=${label}>
    ${Object.entries(options).map(
      ([name, title]) =>
        html`<button aria-pressed=${name === value} onClick=${() => onChange(name)}>
          ${title}
        </button>`,
    )}
  </div>`;
}

/**
 * @param {{offset: number, pageSize: number, total: number, onChange: (offset: number) => void}}
 *   props
 */
export function Pagination({ offset, pageSize, total, onChange }) {
  if (total <= pageSize) return null;
  const lastOffset = Math.floor((total - 1) / pageSize) * pageSize;
  const range = `${formatCount(offset + 1)}–${formatCount(Math.min(offset + pageSize, total))}`;
  const renderPageButton = (/** @type {string} */ title, /** @type {number} */ targetOffset) =>
    html`<button
      disabled=${targetOffset === offset || targetOffset < 0 || targetOffset > lastOffset}
      onClick=${() => onChange(targetOffset)}
    >
      ${title}
    </button>`;
  return html`<nav class="pagination row" aria-label="Pages">
    <span class="muted">${range} of ${formatCount(total)}</span>
    ${renderPageButton("First", 0)}
    ${renderPageButton("Previous", offset - pageSize)}
    ${renderPageButton("Next", offset + pageSize)}
    ${renderPageButton("Last", lastOffset)}
  </nav>`;
}
