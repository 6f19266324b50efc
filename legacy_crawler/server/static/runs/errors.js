/** A run's failed pages and error statuses, grouped by cause. */

import { requestJson } from "../api.js";
import { EmptyState, renderLoadState } from "../components/states.js";
import { formatCount, formatQuantity } from "../format.js";
import { useLoad } from "../hooks.js";
import { html } from "../vendor/preact.js";

/** @param {{run: RunObject}} props */
export function ErrorsView({ run }) {
  const refreshMs = run.isStatusMessageTerminal ? 0 : 3000;
  const groupsState = useLoad(() => requestJson("GET", `/console/runs/${run.id}/errors`), [], {
    refreshMs,
  });
  return renderLoadState(groupsState, (/** @type {JsonObject[]} */ groups) => {
    if (!groups.length && run.stats.pagesInQueue)
      return html`<${EmptyState}
        title="No error has been recorded yet"
        hint="A page that waits for a retry, or for a host that is down, is still in the queue."
      />`;
    if (!groups.length)
      return html`<${EmptyState}
        title="No page has failed"
        hint="Pages that cannot be loaded, that answer 400 or above, or whose function throws are grouped here by cause."
      />`;
    return html`<div class="card">
      ${groups.map((group, index) => html`<${ErrorGroup} key=${`${group.status} ${group.cause}`} group=${group} isFirst=${!index} />`)}
    </div>`;
  });
}

/** @param {{group: JsonObject, isFirst: boolean}} props */
function ErrorGroup({ group, isFirst }) {
  const omittedCount = group.count - group.examples.length;
  return html`<details open=${isFirst}>
    <summary>
      <span class="badge ${group.status ? "warning" : "error"}">${formatQuantity(group.count, "page")}</span>${" "}${group.cause}
    </summary>
    <table>
      <tbody>
        ${group.examples.map(
          (/** @type {JsonObject} */ { url, errorInfo }) =>
            html`<tr>
              <td class="url">${url}</td>
              <td class="muted">${errorInfo}</td>
            </tr>`,
        )}
      </tbody>
    </table>
    ${
      omittedCount > 0 &&
      html`<p class="muted padded">
        And ${formatCount(omittedCount)} more. In the results, each has its${" "}
        <code>${group.status ? "responseStatus" : "errorInfo"}</code>.
      </p>`
    }
  </details>`;
}
