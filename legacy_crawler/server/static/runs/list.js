/** Lists the runs in the store, including those that the server did not start. */

import { requestJson } from "../api.js";
import { Pagination } from "../components/navigation.js";
import { EmptyState, renderLoadState, StatusBadge } from "../components/states.js";
import { formatCount, formatDateTime, formatDuration } from "../format.js";
import { useLoad, useTitle } from "../hooks.js";
import { html, useState } from "../vendor/preact.js";

const PAGE_SIZE = 20;

export function RunsScreen() {
  useTitle("Runs");
  return html`<div class="heading"><h1>Runs</h1></div>
    <${RunList} />`;
}

/** Map each saved task's id to its name. A run of a task file or of a deleted task has no entry. */
export function useTaskNames() {
  const tasks = useLoad(() => requestJson("GET", "/v2/actor-tasks?desc=1"), []);
  /** @type {SavedTask[]} */
  const items = tasks.value?.items ?? [];
  return new Map(items.map(({ id, name }) => [id, name]));
}

/** @param {{taskId?: string}} props */
export function RunList({ taskId }) {
  const [offset, setOffset] = useState(0);
  const path = taskId ? `/v2/actor-tasks/${taskId}/runs` : "/v2/actor-runs";
  const runs = useLoad(
    () => requestJson("GET", `${path}?desc=1&limit=${PAGE_SIZE}&offset=${offset}`),
    [offset],
    {
      refreshMs: 2000,
    },
  );
  const taskNames = useTaskNames();

  const renderRow = (
    /** @type {RunObject} */ { id, name, actorTaskId, status, startedAt, stats },
  ) =>
    html`<tr key=${id}>
      <td><a class="bold ${name ? "" : "mono"}" href="#/runs/${id}">${name ?? id}</a></td>
      <td><${StatusBadge} status=${status} /></td>
      <td>
        ${
          taskNames.has(actorTaskId ?? "")
            ? html`<a href="#/tasks/${actorTaskId}">${taskNames.get(actorTaskId ?? "")}</a>`
            : (actorTaskId ?? "–")
        }
      </td>
      <td class="muted">${formatDateTime(startedAt)}</td>
      <td class="numeric">${formatDuration(stats.runTimeSecs)}</td>
      ${[stats.pagesCrawled, stats.pagesOutputted, stats.pagesFailed].map(
        (pages) => html`<td class="numeric">${formatCount(pages)}</td>`,
      )}
    </tr>`;

  return renderLoadState(runs, ({ items, total }) => {
    if (!total) {
      const hint = taskId
        ? "Press Run to start this task."
        : "Open a task and press Run. Crawls from the command line, Scrapyd and the API show up here too.";
      return html`<${EmptyState} title="No runs yet" hint=${hint} />`;
    }
    return html`<div class="card scrollable">
        <table>
          <thead>
            <tr>
              <th>Run</th>
              <th>Status</th>
              <th>Task</th>
              <th>Started</th>
              ${["Time", "Crawled", "Records", "Failed"].map((title) => html`<th class="numeric">${title}</th>`)}
            </tr>
          </thead>
          <tbody>
            ${items.map(renderRow)}
          </tbody>
        </table>
      </div>
      <${Pagination}
        offset=${offset}
        pageSize=${PAGE_SIZE}
        total=${total}
        onChange=${setOffset}
      />`;
  });
}
