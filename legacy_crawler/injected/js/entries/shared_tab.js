/** The bundle for the shared tab, which visits many pages at once without rendering them. */

/** @import { Config, PageSource, VisitParameters } from "../types.js" */
import { Native } from "../core/natives.js";
import { installUrlShims, loadCharset } from "../html/document_url.js";
import { createScopeFactory, rewriteTaskFunctions } from "../html/function_scope.js";
import { HtmlVisit, installFormShims } from "../html/html_visit.js";
import { installInnerTextShim } from "../html/inner_text.js";
import { postBackgroundTask, startChargingBudgets } from "../html/time_budget.js";
import { observeTaskErrors } from "../html/uncaught_errors.js";
import { WindowShim } from "../html/window_shim.js";
import { WorkerRuntime } from "../workers/worker_runtime.js";
import { WorkerVisit } from "../workers/worker_visit.js";

/** @param {Config} taskConfig */
export function install(taskConfig) {
  const config = rewriteTaskFunctions(taskConfig);
  const createScope = createScopeFactory(config);
  const workers = new WorkerRuntime(config);
  /** @type {Map<number, HtmlVisit>} */
  const visits = new Native.Map();

  startChargingBudgets();
  installInnerTextShim();
  installUrlShims();
  installFormShims();
  observeTaskErrors(config.hasWorkers);
  if (config.hasWorkers) workers.installGlobals();

  /** @param {VisitParameters} parameters @param {PageSource} source */
  function startVisit(parameters, source) {
    const page = new WindowShim(parameters.id, source);
    const scope = createScope(page.window);
    const visit = config.hasWorkers
      ? new WorkerVisit(config, parameters, page, scope, workers)
      : new HtmlVisit(config, parameters, page, scope);
    workers.resetLogLimit();
    visits.set(parameters.id, visit);
    postBackgroundTask(() => page.isClosed || visit.startVisit());
    return pollEvents(parameters.id);
  }

  /** The `links` event is a visit's last. @param {number} visitId */
  async function pollEvents(visitId) {
    const visit = /** @type {HtmlVisit} */ (visits.get(visitId));
    const events = await visit.channel.pollEvents();
    if (visit.hasEnded && !visit.channel.hasEvents) visits.delete(visitId);
    return events;
  }

  /** @param {number} visitId */
  function cancelVisit(visitId) {
    // This resolves the pending poll, which would otherwise keep the document in memory.
    visits.get(visitId)?.endVisit();
    visits.delete(visitId);
  }

  return {
    startVisit,
    pollEvents,
    cancelVisit,
    loadCharset,
    loadWorker: workers.loadWorker.bind(workers),
    runLifecycleHandlers: workers.runLifecycleHandlers.bind(workers),
    fetchPage: workers.fetchPage.bind(workers),
    hasFetchHandler: () => workers.listFetchWorkers().length > 0,
  };
}
