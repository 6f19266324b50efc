/** A level's sample page, open in the crawler's browser, and the link filter's decisions for it. */

import { ApiError, requestJson } from "../api.js";
import { useLoad } from "../hooks.js";
import { parseBoolean } from "../tasks/values.js";
import { getLevelLabel, getLevels, getSampleUrl } from "./levels.js";

const DEBOUNCE_MS = 80;

/** @param {import("../tasks/draft.js").Draft} draft @param {number} index */
export function useSample({ input, taskId }, index) {
  const url = getSampleUrl(input, index);
  const scroll = parseBoolean(getLevels(input)[index].simulateScroll);

  /** @returns {Promise<SamplePage | null>} */
  async function openSamplePage() {
    const request = { input, taskId, url, level: index + 1, label: getLevelLabel(input, index) };
    return url ? requestJson("POST", `/console/samples?scroll=${scroll}`, request) : null;
  }
  const pageState = useLoad(
    async () => ({ index, url, page: await openSamplePage() }),
    [url, index, scroll],
  );
  const { value } = pageState;
  const isCurrent =
    value?.index === index && value.url === url && !pageState.isLoading && !pageState.error;
  const page = isCurrent ? value.page : null;

  /** @param {string} endpoint @param {JsonObject} body */
  async function querySamplePage(endpoint, body) {
    try {
      return await requestJson("POST", `/console/samples/${page?.id}/${endpoint}`, body);
    } catch (error) {
      const hasExpired = error instanceof ApiError && error.status === 404;
      throw hasExpired
        ? new Error("The sample page was closed to save memory. Press Open to reload it.")
        : error;
    }
  }

  const evaluateLinks = async () =>
    page && {
      page,
      evaluation: /** @type {LinkEvaluation} */ (await querySamplePage("verdicts", { input })),
    };
  const evaluationState = useLoad(evaluateLinks, [page, input], { delayMs: DEBOUNCE_MS });
  const evaluation =
    page && evaluationState.value?.page === page && !evaluationState.error
      ? evaluationState.value.evaluation
      : null;
  return {
    url,
    page,
    evaluation,
    querySamplePage,
    pageState,
    evaluationError: page ? evaluationState.error : undefined,
  };
}
