/** A page's record and resources. The values are untrusted, so they are rendered only as text. */

import { formatCount, formatJson } from "../format.js";
import { html } from "../vendor/preact.js";

/** @param {{record: JsonObject}} props */
export function RecordDetails({ record }) {
  return html`<pre tabindex="0">${formatJson(record)}</pre>`;
}

/** @param {{resources: JsonObject[]}} props */
export function ResourceTable({ resources }) {
  if (!resources.length) return html`<p class="muted padded">This page has no resources.</p>`;
  return html`<table>
    <thead>
      <tr>
        <th>Resource</th>
        <th>Type</th>
        <th>Contexts</th>
        <th>Status</th>
        <th class="numeric">Bytes</th>
        <th>Flags</th>
      </tr>
    </thead>
    <tbody>
      ${resources.map(
        (resource) =>
          html`<tr>
            <td class="url">${resource.url}</td>
            <td>${resource.type}</td>
            <td>
              ${resource.contexts.map((/** @type {string} */ context) => html`<span class="badge">${context}</span> `)}
            </td>
            <td>${resource.status ?? "–"}</td>
            <td class="numeric">${formatCount(resource.bytes)}</td>
            <td>
              ${resource.forcesRenderingRetry && html`<span class="badge warning">Forces rendering retry</span> `}
              ${resource.blockedBy && html`<span class="badge error">Blocked by ${resource.blockedBy}</span>`}
            </td>
          </tr>`,
      )}
    </tbody>
  </table>`;
}
