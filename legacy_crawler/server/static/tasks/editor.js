/** One task: its name, its actions and its views. */

import { ApiError, requestJson } from "../api.js";
import { JsonEditor } from "../components/code_editor.js";
import { DeleteButton } from "../components/dialog.js";
import { Tabs } from "../components/navigation.js";
import { ErrorNotice, renderLoadState, ValidationErrorList } from "../components/states.js";
import { formatQuantity } from "../format.js";
import { useAction, useLoad, useTitle, useWindowEvent } from "../hooks.js";
import { RunList } from "../runs/list.js";
import { html } from "../vendor/preact.js";
import { RulesWizard } from "../wizard/wizard.js";
import { NEW_TASK_ID, unsavedDrafts, useDraft } from "./draft.js";
import { TaskForm } from "./form.js";
import { exportTask } from "./import_export.js";
import { TrialView } from "./trial.js";
import { filterErrorsByPath } from "./values.js";

/** @typedef {import("./draft.js").Draft} Draft */

/** @type {Record<string, Function>} */
const VIEWS = {
  settings: TaskForm,
  rules: RulesWizard,
  try: TrialView,
  json: TaskJson,
  runs: TaskRuns,
};

/** @param {{id: string, tab?: string}} props */
export function TaskScreen({ id, tab = "settings" }) {
  const taskState = useLoad(async () => {
    const task =
      id === NEW_TASK_ID
        ? { name: "", input: {} }
        : await requestJson("GET", `/v2/actor-tasks/${id}`);
    return {
      stored: { name: task.name, input: task.input },
      schema: await requestJson("GET", "/console/schema"),
    };
  }, []);
  return renderLoadState(
    taskState,
    (loaded) =>
      html`<${TaskEditor} id=${id} tab=${tab in VIEWS ? tab : "settings"} ...${loaded} />`,
  );
}

/**
 * @param {{id: string, tab: string, stored: import("./draft.js").TaskContent, schema: JsonObject}}
 *   props
 */
function TaskEditor({ id, tab, stored, schema }) {
  const draft = useDraft(id, stored);
  const action = useAction();
  useTitle(draft.name || "New task");

  /** @param {{runAfterSave: boolean}} options */
  function saveTask({ runAfterSave }) {
    action.execute(async () => {
      const task = await draft.saveTask();
      const canRun = await draft.validateInBrowser(task.id);
      if (runAfterSave && canRun) {
        const run = await requestJson("POST", `/v2/actor-tasks/${task.id}/runs`);
        location.hash = `#/runs/${run.id}`;
      } else if (id === NEW_TASK_ID) {
        location.replace(`#/tasks/${task.id}/${tab}`);
      }
    });
  }

  async function deleteTask() {
    if (draft.taskId) await requestJson("DELETE", `/v2/actor-tasks/${id}`);
    unsavedDrafts.delete(id);
    location.hash = "#/tasks";
  }

  useWindowEvent("keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // A focused input commits its text only on blur.
    if (event.target instanceof HTMLInputElement) {
      event.target.blur();
      event.target.focus();
    }
    if (!action.isPending) saveTask({ runAfterSave: false });
  });

  const errors = draft.validationErrors.filter(({ isWarning }) => !isWarning);
  const ruleErrorCount = filterErrorsByPath(errors, "crawlingRules").length;
  const hasFieldErrors =
    action.error instanceof ApiError && action.error.validationErrors.length > 0;
  const saveState = action.isPending
    ? "Checking…"
    : draft.isUnsaved
      ? "Unsaved changes"
      : draft.taskId && "Saved";
  const tabs = [
    ["settings", "Settings", errors.length - ruleErrorCount],
    ["rules", "Rules wizard", ruleErrorCount],
    ["try", "Try a URL"],
    ["json", "JSON"],
    ["runs", "Runs"],
  ];
  return html`
    <div class="heading sticky">
      <input
        class="title"
        aria-label="Task name"
        placeholder="Name this task"
        value=${draft.name}
        onInput=${(/** @type {any} */ event) => draft.updateContent({ name: event.target.value })}
      />
      <span class="save-state" role="status">${saveState}</span>
      ${
        errors.length > 0 &&
        html`<span class="badge error" role="alert"
          >${formatQuantity(errors.length, "validation error")}</span
        >`
      }
      <${DeleteButton}
        itemType="task"
        description="Its runs and their results are kept."
        onDelete=${deleteTask}
      />
      <button onClick=${() => exportTask(draft.name || "task", draft.input)}>Export</button>
      <button
        title="Ctrl+S"
        disabled=${action.isPending}
        onClick=${() => saveTask({ runAfterSave: false })}
      >
        Save
      </button>
      <button
        class="primary"
        disabled=${action.isPending}
        onClick=${() => saveTask({ runAfterSave: true })}
      >
        Run
      </button>
    </div>
    <${Tabs} baseUrl="#/tasks/${id}" current=${tab} tabs=${tabs} />
    <${ErrorNotice} error=${hasFieldErrors ? undefined : action.error} />
    <${VIEWS[tab]} draft=${draft} schema=${schema} />
  `;
}

/** @param {{draft: Draft}} props */
function TaskJson({ draft }) {
  return html`<div class="card padded stack tall-editor">
    <p class="muted">
      Export saves this as a file for <code>scrapy crawl legacy -a input=FILE</code>. Saved secrets, such as passwords and cookies, are masked here and in that file; type them into the file before you run it.
    </p>
    <${ValidationErrorList} validationErrors=${draft.validationErrors} basePath="" />
    <${JsonEditor}
      label="The task as JSON"
      value=${draft.input}
      requiresObject
      onChange=${(/** @type {JsonObject} */ input) => draft.updateContent({ input })}
      onParseError=${(/** @type {string | null} */ message) => draft.setParseError("", message && `the task ${message}`)}
    />
  </div>`;
}

/** @param {{draft: Draft}} props */
function TaskRuns({ draft }) {
  if (!draft.taskId)
    return html`<p class="notice">This task has not been saved, so it has no runs.</p>`;
  return html`<${RunList} taskId=${draft.taskId} />`;
}
