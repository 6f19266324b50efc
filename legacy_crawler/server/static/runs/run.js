/** One run: its progress, its actions and its views. */

import { fetchItems, requestJson } from "../api.js";
import { DeleteButton } from "../components/dialog.js";
import { Tabs } from "../components/navigation.js";
import { ErrorNotice, Findings, renderLoadState, StatusBadge } from "../components/states.js";
import { formatCount, formatDateTime, formatDuration } from "../format.js";
import { useAction, useLoad, useTitle } from "../hooks.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { ErrorsView } from "./errors.js";
import { useTaskNames } from "./list.js";
import { LogView } from "./log.js";
import { ResourcesView } from "./resources.js";
import { ResultsView } from "./results.js";
import { SnapshotsView } from "./snapshots.js";
import { ThroughputChart } from "./throughput_chart.js";

/** @type {Record<string, Function>} */
const VIEWS = {
  results: ResultsView,
  errors: ErrorsView,
  log: LogView,
  snapshots: SnapshotsView,
  resources: ResourcesView,
};

/** @param {{id: string, tab?: string}} props */
export function RunScreen({ id, tab = "results" }) {
  const [isFinished, setFinished] = useState(false);
  const runState = useLoad(() => requestJson("GET", `/console/runs/${id}`), [], {
    refreshMs: isFinished ? 5000 : 1000,
  });
  useEffect(() => setFinished(Boolean(runState.value?.isStatusMessageTerminal)), [runState.value]);
  return renderLoadState(
    runState,
    (run) =>
      html`<${RunDetails}
        run=${run}
        tab=${tab in VIEWS ? tab : "results"}
        onRefresh=${runState.reload}
      />`,
  );
}

/** @param {{run: RunObject, tab: string, onRefresh: () => void}} props */
function RunDetails({ run, tab, onRefresh }) {
  const { id, status, stats } = run;
  const taskName = useTaskNames().get(run.actorTaskId ?? "");
  const firstRecords = useLoad(
    () => fetchItems(id, { limit: 1, fields: "resources" }),
    [stats.pagesOutputted > 0],
  );
  const isFinished = run.isStatusMessageTerminal;
  /** @type {RunDiagnosis | undefined} */
  const diagnosis = useLoad(
    () => requestJson("GET", `/console/runs/${id}/diagnosis`),
    [status, run.finishedAt],
    { refreshMs: isFinished ? 0 : 10_000 },
  ).value;
  const action = useAction();
  useTitle(`Run ${run.name ?? id}`);

  const createCommandHandler = (/** @type {string} */ commandName) => () =>
    action.execute(() =>
      requestJson("POST", `/v2/actor-runs/${id}/${commandName}`).then(onRefresh),
    );
  const deleteRun = () =>
    requestJson("DELETE", `/v2/actor-runs/${id}`).then(() => (location.hash = "#/runs"));
  const tabs = [
    ["results", "Results"],
    ["errors", "Errors", Math.max(stats.pagesFailed, diagnosis?.errorPageCount ?? 0)],
    ["log", "Log"],
    ["snapshots", "Snapshots"],
    ...(firstRecords.value?.[0]?.resources ? [["resources", "Resources"]] : []),
  ];
  return html`
    <div class="heading">
      <h1>
        ${taskName && html`<a href="#/tasks/${run.actorTaskId}">${taskName}</a><span class="muted">/</span>`}
        ${run.name ?? `Run of ${formatDateTime(run.startedAt)}`}
        <span role="status"><${StatusBadge} status=${status} /></span>
      </h1>
      <code title="The id of the run and of its dataset">${id}</code>
      ${
        isFinished &&
        html`<${DeleteButton}
          itemType="run"
          description="Its results, log and snapshots cannot be restored."
          onDelete=${deleteRun}
        />`
      }
      ${
        isFinished &&
        status !== "SUCCEEDED" &&
        diagnosis?.canResume &&
        html`<button
          class="primary"
          disabled=${action.isPending}
          onClick=${createCommandHandler("resurrect")}
        >
          Resume
        </button>`
      }
      ${
        !isFinished &&
        html`<button
          class="danger"
          disabled=${action.isPending || status === "ABORTING"}
          onClick=${createCommandHandler("abort")}
        >
          Abort
        </button>`
      }
    </div>
    <${ErrorNotice} error=${action.error} />
    ${
      run.statusMessage &&
      html`<div class="notice ${status === "FAILED" ? "error" : "warning"}">
        ${run.statusMessage}
      </div>`
    }
    ${run.outages.map((outage) => html`<${OutageNotice} key=${outage.host} outage=${outage} />`)}
    <${Findings} findings=${diagnosis?.findings ?? []} />
    <div class="progress"><${RunStats} run=${run} /><${ThroughputChart} run=${run} /></div>
    <${Tabs} baseUrl="#/runs/${id}" current=${tab} tabs=${tabs} />
    <${VIEWS[tab]} run=${run} />
  `;
}

/** @param {{outage: Outage}} props */
function OutageNotice({ outage: { host, cause, durationSecs, nextProbeSecs } }) {
  const probeTime = nextProbeSecs < 1 ? "now" : `in ${formatDuration(nextProbeSecs)}`;
  const duration = formatDuration(durationSecs);
  return html`<div class="notice warning">
    <span><b>${host} is down.</b>${` ${cause}. Its pages wait in the queue.`}</span>
    <span>${`Down for ${duration}; next probe ${probeTime}`}</span>
  </div>`;
}

/** @param {{run: RunObject}} props */
function RunStats({ run: { stats } }) {
  const statsByTitle = {
    Crawled: formatCount(stats.pagesCrawled),
    Records: formatCount(stats.pagesOutputted),
    Failed: formatCount(stats.pagesFailed),
    "In the queue": formatCount(stats.pagesInQueue),
    Time: formatDuration(stats.runTimeSecs),
    ...(stats.pagesWaitingToRender > 0 && {
      "Waiting to render": formatCount(stats.pagesWaitingToRender),
    }),
  };
  return html`<section class="card padded run-stats">
    <dl>
      ${Object.entries(statsByTitle).map(
        ([title, value]) =>
          html`<div>
            <dt>${title}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
    </dl>
    <progress
      aria-label="Pages crawled, of those found so far"
      value=${stats.pagesCrawled}
      max=${stats.pagesCrawled + stats.pagesInQueue || 1}
    />
  </section>`;
}
