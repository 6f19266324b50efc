/** A run's results as a paginated table, with a download in each format. */

import { buildAuthenticatedUrl, fetchItems } from "../api.js";
import { Dialog } from "../components/dialog.js";
import { Pagination, SegmentedControl } from "../components/navigation.js";
import { RecordDetails } from "../components/record.js";
import { EmptyState, renderLoadState } from "../components/states.js";
import { useLoad } from "../hooks.js";
import { html, useState } from "../vendor/preact.js";

const PAGE_SIZE = 50;
const MAX_ROWS = 1000;
const MAX_COLUMNS = 60;
const MAX_CELL_LENGTH = 200;
const VIEWS = { simplified: "Simplified", full: "Full records" };
const FORMATS = {
  csv: "CSV",
  xlsx: "Excel",
  json: "JSON",
  jsonl: "JSONL",
  xml: "XML",
  html: "HTML",
  rss: "RSS",
};

/** @param {{run: RunObject}} props */
export function ResultsView({ run }) {
  const total = run.stats.pagesOutputted;
  const [offset, setOffset] = useState(0);
  const [view, setView] = useState("simplified");
  const simplified = view === "simplified";
  const pageRecordCount = Math.min(total - offset, PAGE_SIZE);
  const rows = useLoad(
    () => fetchItems(run.id, { simplified, offset, limit: PAGE_SIZE }),
    [simplified, offset, pageRecordCount],
  );

  if (!total) {
    return run.isStatusMessageTerminal
      ? html`<${EmptyState}
          title="No results"
          hint="No page wrote a record. Try a URL shows the task's result for one page."
        />`
      : html`<${EmptyState}
          title="No results yet"
          hint="They appear here as pages are crawled."
        />`;
  }
  const renderDownloadLink = (/** @type {[string, string]} */ [format, title]) =>
    html`<a
      class="button"
      download
      href=${buildAuthenticatedUrl(`/v2/datasets/${run.id}/items`, { format, simplified, attachment: 1 })}
      >${title}</a
    >`;
  return html`<div class="stack">
    <div class="row wrap">
      <${SegmentedControl} label="View" value=${view} options=${VIEWS} onChange=${setView} />
      <span class="grow"></span>
      <span class="muted">Download</span>
      <div class="segmented-control" role="group" aria-label="Download">
        ${Object.entries(FORMATS).map(renderDownloadLink)}
      </div>
    </div>
    <${Pagination} offset=${offset} pageSize=${PAGE_SIZE} total=${total} onChange=${setOffset} />
    ${renderLoadState(rows, (loaded) => html`<${ResultsTable} rows=${loaded} />`)}
  </div>`;
}

/** @param {{rows: JsonObject[]}} props */
function ResultsTable({ rows }) {
  const [selectedRow, setSelectedRow] = useState(/** @type {JsonObject | null} */ (null));
  if (!rows.length)
    return html`<${EmptyState}
      title="No rows"
      hint="These pages returned empty lists. Their full records are still there."
    />`;
  const visibleRows = rows.slice(0, MAX_ROWS);
  const names = [...new Set(visibleRows.flatMap(Object.keys))];
  const columns = names.slice(0, MAX_COLUMNS);
  const isTruncated = visibleRows.length < rows.length || columns.length < names.length;
  return html`
    ${
      isTruncated &&
      html`<p class="notice">
        The table shows up to ${MAX_ROWS} rows and ${MAX_COLUMNS} columns at once. A download has
        them all.
      </p>`
    }
    <div class="card scrollable">
      <table class="results">
        <thead>
          <tr>
            <td></td>
            ${columns.map((name) => html`<th>${name}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${visibleRows.map(
            (row, index) =>
              html`<tr>
                <td>
                  <button
                    class="link"
                    aria-label="View row ${index + 1}"
                    onClick=${() => setSelectedRow(row)}
                  >
                    View
                  </button>
                </td>
                ${columns.map((name) => html`<td class=${name === "errorInfo" ? "failed" : null}>${formatCell(row, name)}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    ${
      selectedRow &&
      html`<${Dialog} title="Result" isWide onClose=${() => setSelectedRow(null)}
        ><${RecordDetails} record=${selectedRow}
      /><//>`
    }
  `;
}

/** @param {JsonObject} row @param {string} name */
function formatCell(row, name) {
  const value = (Object.hasOwn(row, name) ? row[name] : null) ?? "";
  return (typeof value === "string" ? value : JSON.stringify(value)).slice(0, MAX_CELL_LENGTH);
}
