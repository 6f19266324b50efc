/** For managed rendering: each page with the resources that it requested. */

import { fetchItems } from "../api.js";
import { Pagination } from "../components/navigation.js";
import { ResourceTable } from "../components/record.js";
import { renderLoadState } from "../components/states.js";
import { formatQuantity } from "../format.js";
import { useLoad } from "../hooks.js";
import { html, useState } from "../vendor/preact.js";

const PAGE_SIZE = 20;

/** @param {{run: RunObject}} props */
export function ResourcesView({ run }) {
  const total = run.stats.pagesOutputted;
  const [offset, setOffset] = useState(0);
  const view = { fields: "url,hints,resources", offset, limit: PAGE_SIZE };
  const pages = useLoad(
    () => fetchItems(run.id, view),
    [offset, Math.min(total - offset, PAGE_SIZE)],
  );
  return html`${renderLoadState(pages, (loaded) => html`<div class="card scrollable">${loaded.map(renderPageSection)}</div>`)}
    <${Pagination} offset=${offset} pageSize=${PAGE_SIZE} total=${total} onChange=${setOffset} />`;
}

/** @param {JsonObject} page @param {number} index @param {JsonObject[]} pages */
function renderPageSection({ url, hints = [], resources = [] }, index, pages) {
  const retriedCount = resources.filter(
    (/** @type {JsonObject} */ resource) => resource.forcesRenderingRetry,
  ).length;
  return html`<details
    key=${url}
    open=${index === pages.findIndex((page) => page.resources?.length)}
  >
    <summary>
      <span class="url">${url}</span>${" "}
      <span class="badge">${formatQuantity(resources.length, "resource")}</span>
      ${retriedCount > 0 && html` <span class="badge warning">${retriedCount} retried</span>`}
      ${hints.map((/** @type {string} */ hint) => html` <span class="badge warning">${hint}</span>`)}
    </summary>
    <${ResourceTable} resources=${resources} />
  </details>`;
}
