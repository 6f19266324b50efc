/** Runs the draft task on one page, and shows the result. */

import { requestJson } from "../api.js";
import { Pagination, SegmentedControl } from "../components/navigation.js";
import { RecordDetails, ResourceTable } from "../components/record.js";
import { EmptyState, ErrorNotice, Findings, LoadingIndicator } from "../components/states.js";
import { formatJson, formatQuantity } from "../format.js";
import { useAction } from "../hooks.js";
import { html, useState } from "../vendor/preact.js";
import { getFirstStartUrl } from "./values.js";

const PAGE_SIZE = 100;

/**
 * The last trial by task id, retained across navigation.
 * @type {Map<string | null, {parameters: JsonObject, trial: JsonObject}>}
 */
const lastTrials = new Map();

/** @param {{draft: import("./draft.js").Draft}} props */
export function TrialView({ draft }) {
  const action = useAction();
  const { parameters, trial } = lastTrials.get(draft.taskId) ?? {};
  const handleSubmit = (/** @type {SubmitEvent & {currentTarget: HTMLFormElement}} */ event) => {
    event.preventDefault();
    const parameters = Object.fromEntries(
      [...new FormData(event.currentTarget)].filter(([, value]) => value),
    );
    action.execute(async () => {
      const response = await requestJson("POST", "/console/try", {
        ...parameters,
        input: draft.input,
        taskId: draft.taskId,
      });
      lastTrials.set(draft.taskId, { parameters: parameters, trial: response });
    });
  };
  const hint =
    "See what the crawler sees, what the page function returns, and why each link is followed or not. Nothing is stored.";
  return html`<div class="stack">
    <form class="card padded row align-end" onSubmit=${handleSubmit}>
      <label class="labeled-input grow"
        >URL<input
          name="url"
          class="mono"
          defaultValue=${parameters?.url}
          placeholder=${getFirstStartUrl(draft.input).value}
      /></label>
      <label class="labeled-input"
        >Label<input name="label" class="narrow" defaultValue=${parameters?.label}
      /></label>
      <label class="labeled-input"
        >Level<input
          name="level"
          class="narrow"
          type="number"
          min="1"
          defaultValue=${parameters?.level ?? 1}
      /></label>
      <button class="primary" disabled=${action.isPending}>Try it</button>
    </form>
    <${ErrorNotice} error=${action.error} />
    ${
      action.isPending
        ? html`<${LoadingIndicator}>Visiting the page…<//>`
        : !action.error &&
          (trial
            ? html`<${TrialResult} trial=${trial} />`
            : html`<${EmptyState} title="Visit one page" hint=${hint} />`)
    }
  </div>`;
}

/** @param {{trial: JsonObject}} props */
function TrialResult({ trial }) {
  const { record, screenshot } = trial;
  return html`
    ${record.errorInfo && html`<div class="notice error" role="alert">${record.errorInfo}</div>`}
    <${Findings} findings=${trial.findings} />
    <div class="columns">
      <section class="card">
        <h2>
          Screenshot
          ${record.responseStatus && html`<span class="badge ${record.responseStatus >= 400 ? "error" : ""}">HTTP ${record.responseStatus}</span>`}
        </h2>
        ${
          screenshot
            ? html`<img
                class="screenshot"
                alt="The page as the crawler saw it"
                src="data:image/png;base64,${screenshot}"
              />`
            : html`<p class="muted padded">The page was not rendered.</p>`
        }
      </section>
      <div class="stack">
        <section class="card">
          <h2>
            Result${" "}
            ${!trial.isWritten && html`<span class="badge warning">No record would be written</span>`}
          </h2>
          <pre tabindex="0">${formatJson(record.pageFunctionResult)}</pre>
          <details>
            <summary>The full record</summary>
            <${RecordDetails} record=${record} />
          </details>
        </section>
        <section class="card">
          <h2>Console</h2>
          ${
            trial.console.length
              ? html`<pre tabindex="0">
${trial.console.map((/** @type {JsonObject} */ { level, text }) => html`<div data-level=${level}>${text}</div>`)}</pre>`
              : html`<p class="muted padded">
                  Nothing was logged. Calls of <code>console.log</code> in the task's functions show
                  here.
                </p>`
          }
        </section>
      </div>
    </div>
    <${LinkTable} links=${trial.links} />
    ${trial.blockedRequests.length > 0 && html`<${BlockedRequests} requests=${trial.blockedRequests} />`}
    ${
      record.resources &&
      html`<section class="card scrollable">
        <h2>Resources</h2>
        <${ResourceTable} resources=${record.resources} />
      </section>`
    }
  `;
}

/** @param {{requests: JsonObject[]}} props */
function BlockedRequests({ requests }) {
  const rows = requests.map(
    ({ method, url, isLink }) =>
      html`<tr>
        <td>${method}</td>
        <td class="url">${url}</td>
        <td>${isLink ? "It is a clicked link's own URL" : "It could change the site"}</td>
      </tr>`,
  );
  return html`<section class="card scrollable">
    <h2>${formatQuantity(requests.length, "request")} blocked during link discovery</h2>
    <p class="muted padded">
      If the site needs one of them to show its links, add it to <code>allowedClickRequests</code>.
    </p>
    <table>
      <thead>
        <tr>
          <th>Method</th>
          <th>URL</th>
          <th>Why</th>
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </section>`;
}

/** @param {{links: JsonObject[]}} props */
function LinkTable({ links }) {
  const [{ filter, offset }, setView] = useState({ filter: "all", offset: 0 });
  const followedCount = links.filter((link) => link.followed).length;
  const options = {
    all: "All",
    true: `Followed (${followedCount})`,
    false: `Not followed (${links.length - followedCount})`,
  };
  const filteredLinks = links.filter((link) => filter === "all" || `${link.followed}` === filter);
  const rows = filteredLinks.slice(offset, offset + PAGE_SIZE).map(
    (link) =>
      html`<tr>
        <td>
          <span class="badge ${link.followed ? "success" : ""}"
            >${link.followed ? "Followed" : "Not followed"}</span
          >
        </td>
        <td>${link.text}</td>
        <td class="url">${link.method === "GET" ? "" : `${link.method} `}${link.url}</td>
        <td>${link.label}</td>
        <td>${link.reason}</td>
      </tr>`,
  );
  return html`<section class="card scrollable">
      <h2>
        ${formatQuantity(links.length, "link")}
        <${SegmentedControl}
          label="Links to show"
          value=${filter}
          options=${options}
          onChange=${(/** @type {string} */ name) => setView({ filter: name, offset: 0 })}
        />
      </h2>
      ${
        links.length
          ? html`<table>
              <thead>
                <tr>
                  <th>Decision</th>
                  <th>Text</th>
                  <th>URL</th>
                  <th>Label</th>
                  <th>Why</th>
                </tr>
              </thead>
              <tbody>
                ${rows}
              </tbody>
            </table>`
          : html`<p class="muted padded">
              No link was evaluated.
            </p>`
      }
    </section>
    <${Pagination}
      offset=${offset}
      pageSize=${PAGE_SIZE}
      total=${filteredLinks.length}
      onChange=${(/** @type {number} */ next) => setView({ filter, offset: next })}
    />`;
}
