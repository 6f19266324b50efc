/** Lists the saved tasks, and creates or imports one. */

import { requestJson } from "../api.js";
import { Dialog } from "../components/dialog.js";
import { Pagination } from "../components/navigation.js";
import { EmptyState, ErrorNotice, renderLoadState, StatusBadge } from "../components/states.js";
import { formatDateTime } from "../format.js";
import { useAction, useLoad, useTitle } from "../hooks.js";
import { html, useRef, useState } from "../vendor/preact.js";
import { NEW_TASK_ID, unsavedDrafts } from "./draft.js";
import { importTask } from "./import_export.js";

const PAGE_SIZE = 20;

export function TasksScreen() {
  useTitle("Tasks");
  const [offset, setOffset] = useState(0);
  const [isCreating, setCreating] = useState(false);
  const tasks = useLoad(
    () => requestJson("GET", `/v2/actor-tasks?desc=1&limit=${PAGE_SIZE}&offset=${offset}`),
    [offset],
  );
  const fileInput = useRef(/** @type {HTMLInputElement | null} */ (null));
  const importAction = useAction();

  /** @param {{currentTarget: HTMLInputElement}} event */
  function importSelectedFiles({ currentTarget }) {
    const files = [...(currentTarget.files ?? [])];
    currentTarget.value = "";
    if (!files.length) return;
    importAction.execute(async () => {
      unsavedDrafts.set(NEW_TASK_ID, await importTask(files));
      location.hash = `#/tasks/${NEW_TASK_ID}`;
    });
  }

  const actions = html`<button onClick=${() => fileInput.current?.click()}>Import JSON</button>
    <button class="primary" onClick=${() => setCreating(true)}>New task</button>`;
  return html`
    <div class="heading">
      <h1>Tasks</h1>
      ${tasks.value?.total > 0 && actions}
    </div>
    <input ref=${fileInput} type="file" multiple hidden onChange=${importSelectedFiles} />
    <${ErrorNotice} error=${importAction.error} />
    ${
      unsavedDrafts.has(NEW_TASK_ID) &&
      html`<p class="notice">
        <span>An imported task is not saved yet. <a href="#/tasks/${NEW_TASK_ID}">Open it</a></span>
      </p>`
    }
    ${renderLoadState(tasks, ({ items, total }) =>
      total
        ? html`<div class="card scrollable">
              <table>
                <thead>
                  <tr>
                    <th>Name</th>
                    <th>Last run</th>
                    <th>Changed</th>
                  </tr>
                </thead>
                <tbody>
                  ${items.map((/** @type {SavedTask} */ task) => html`<${TaskRow} key=${task.id} task=${task} />`)}
                </tbody>
              </table>
            </div>
            <${Pagination}
              offset=${offset}
              pageSize=${PAGE_SIZE}
              total=${total}
              onChange=${setOffset}
            />`
        : html`<${EmptyState}
            title="Build your first crawler"
            hint="Give it a start page, then click the links to follow and the data to keep. Or import a task's JSON, together with any files that it names."
            >${actions}<//
          >`,
    )}
    ${isCreating && html`<${NewTaskDialog} onClose=${() => setCreating(false)} />`}
  `;
}

/** @param {{task: SavedTask}} props */
function TaskRow({ task }) {
  const runs = useLoad(
    () => requestJson("GET", `/v2/actor-tasks/${task.id}/runs?desc=1&limit=1`),
    [],
  );
  /** @type {RunObject | undefined} */
  const run = runs.value?.items[0];
  return html`<tr>
    <td>
      <a class="bold" href="#/tasks/${task.id}">${task.name}</a>
      ${unsavedDrafts.has(task.id) && html` <span class="badge warning">Unsaved changes</span>`}
    </td>
    <td>
      ${
        run
          ? html`<${StatusBadge} status=${run.status} />${" "}
              <a href="#/runs/${run.id}">${formatDateTime(run.startedAt)}</a>`
          : html`<span class="muted">${runs.value && "Never"}</span>`
      }
    </td>
    <td class="muted">${formatDateTime(task.modifiedAt)}</td>
  </tr>`;
}

/** @param {{onClose: () => void}} props */
function NewTaskDialog({ onClose }) {
  const action = useAction();
  const createTask = (/** @type {SubmitEvent & {currentTarget: HTMLFormElement}} */ event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const enteredUrl = `${form.get("url")}`.trim();
    const url = enteredUrl.includes("://") ? enteredUrl : `https://${enteredUrl}`;
    const name = `${form.get("name")}`.trim() || URL.parse(url)?.hostname;
    action.execute(async () => {
      const task = await requestJson("POST", "/v2/actor-tasks", {
        name,
        input: { startUrls: [{ value: url }] },
      });
      location.hash = `#/tasks/${task.id}/rules`;
    });
  };
  return html`<${Dialog} title="New task" onClose=${onClose}>
    <form class="stack" onSubmit=${createTask}>
      <label class="labeled-input"
        >Start URL<input name="url" placeholder="https://shop.example.com/" required autofocus
      /></label>
      <label class="labeled-input"
        >Name<input name="name" placeholder="The site's name, unless you give another"
      /></label>
      <${ErrorNotice} error=${action.error} />
      <footer class="row">
        <button class="primary" disabled=${action.isPending}>Create task</button>
      </footer>
    </form>
  <//>`;
}
