/** Loads the task's workers, which are ES modules, and runs their handlers around downloads. */

/** @import { AnyRecord, Config } from "../types.js" */
/** @import { WorkerModule } from "./handler_chain.js" */
import { toJson } from "../core/json.js";
import { assign, Native, parseJson } from "../core/natives.js";
import { defineLazyProperty } from "../core/patching.js";
import { createConsole, formatError } from "../core/user_code.js";
import { NativeRequest, sendRequest, UnrestrictedRequest } from "../html/downloads.js";
import { postBackgroundTask, TimeBudget } from "../html/time_budget.js";
import { stripCredentials } from "../links/urls.js";
import { HandlerChain } from "./handler_chain.js";

const HANDLER_NAMES = ["start", "fetch", "html", "index", "end"];
const IMPORT_ERROR =
  "cannot import. Bundle it first: esbuild worker.js --bundle --format=esm --outfile=dist/worker.js";

/** @typedef {RequestInit & {url: string}} PageRequest */

export class WorkerRuntime {
  /** @type {WorkerModule[]} */
  #workers = [];
  /** Since the last visit started. All visits share the workers' console. */
  #logLineCount = 0;
  #config;

  /** @param {Config} config */
  constructor(config) {
    this.#config = config;
  }

  installGlobals() {
    /** @type {(level: string, text: string) => void} */
    const writeLine = (level, text) => {
      if (++this.#logLineCount > this.#config.limits.maxLogLines) return;
      /** @type {AnyRecord} */ (window).writeWorkerLog(toJson([{ kind: "log", level, text }]));
    };
    assign(window, {
      Request: UnrestrictedRequest,
      console: createConsole(writeLine),
      fetch: async (/** @type {RequestInfo | URL} */ input, /** @type {RequestInit} */ options) =>
        await sendRequest(new UnrestrictedRequest(input, options), {}),
    });
    const logUncaught = (/** @type {unknown} */ error) =>
      writeLine("error", `Uncaught ${formatError(error)}`);
    window.addEventListener("error", (event) => logUncaught(event.error));
    window.addEventListener("unhandledrejection", (event) => logUncaught(event.reason));
  }

  resetLogLimit() {
    this.#logLineCount = 0;
  }

  /** @param {string} source @returns {Promise<string>} A validation error, or "". */
  async loadWorker(source) {
    const name = decodeURIComponent(source.slice(source.lastIndexOf("task://") + "task://".length));
    const url = Native.URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    const errorLine = await evaluateModule(url);
    try {
      const handlers = (await import(url)).default;
      const invalidName = HANDLER_NAMES.find(
        (key) => handlers?.[key] && typeof handlers[key] !== "function",
      );
      if (invalidName) return `has a ${invalidName} that is not a function`;
      if (typeof handlers !== "object" || handlers === null) {
        return `should export default an object with any of the handlers ${HANDLER_NAMES.join(", ")}`;
      }
      this.#workers.push({ name, handlers });
      return "";
    } catch (error) {
      if (/module specifier|dynamically imported module|require is not defined/.test(`${error}`))
        return IMPORT_ERROR;
      const hasRun = `${/** @type {Error} */ (error)?.stack}`.includes("task://");
      return error instanceof SyntaxError && !hasRun
        ? `has a syntax error at line ${errorLine} of ${name}: ${error.message}`
        : `failed: ${formatError(error)}`;
    }
  }

  /** The names of the workers that have a `fetch` handler. */
  listFetchWorkers() {
    return this.#workers.filter(({ handlers }) => handlers.fetch).map(({ name }) => name);
  }

  createChain() {
    return new HandlerChain(this.#workers);
  }

  /** @param {object} members @returns {AnyRecord} */
  createContext(members) {
    const { runId, taskId, customData } = this.#config;
    const context = { ...members, runId, taskId };
    defineLazyProperty(context, "customData", () => parseJson(customData));
    return context;
  }

  /** @param {"start" | "end"} handlerName @returns {Promise<string>} An error message, or "". */
  async runLifecycleHandlers(handlerName) {
    this.resetLogLimit();
    try {
      const chain = this.createChain();
      for (const worker of this.#workers)
        await chain.callHandler(worker, handlerName, [this.createContext({})]);
      return "";
    } catch (error) {
      return formatError(error);
    }
  }

  /**
   * Download a page through the `fetch` handlers. The download itself has a separate timeout.
   * @param {number} visitId @param {PageRequest} pageRequest
   * @param {[field: string, timeoutMs: number]} timeout
   * @returns {Promise<string>} The response or the error, as JSON.
   */
  fetchPage(visitId, pageRequest, [field, timeoutMs]) {
    return new Native.Promise((resolve) => {
      const chain = this.createChain();
      /** @param {object} result */
      const sendResult = (result) => {
        budget.close();
        resolve(toJson(result));
      };
      const budget = new TimeBudget(timeoutMs, () =>
        sendResult({ error: chain.formatTimeoutError(field, timeoutMs) }),
      );
      const sendError = (/** @type {unknown} */ error) =>
        sendResult({ error: `A worker failed: ${formatError(error)}` });
      postBackgroundTask(() =>
        budget.runCharged(() =>
          this.#runFetchHandlers(visitId, pageRequest, chain, budget).then(sendResult, sendError),
        ),
      );
    });
  }

  /**
   * @param {number} visitId @param {PageRequest} pageRequest
   * @param {HandlerChain} chain @param {TimeBudget} budget
   */
  async #runFetchHandlers(visitId, pageRequest, chain, budget) {
    // The Request constructor rejects a URL with credentials.
    const request = new UnrestrictedRequest(stripCredentials(pageRequest.url), pageRequest);
    const { url } = request;
    const context = this.createContext({ url, request });
    const response = await chain.runHandlers("fetch", request, context, async (input) => {
      // A handler may call `next` again with the same request, whose body can be read only once.
      const copy = input instanceof NativeRequest ? input.clone() : new UnrestrictedRequest(input);
      budget.isPaused = true;
      try {
        return await sendRequest(copy, {
          visit: visitId,
          isPage: true,
          isSameUrl: copy.url === url,
        });
      } finally {
        budget.isPaused = false;
      }
    });
    if (!(response instanceof Response)) {
      throw `fetch in ${this.listFetchWorkers().join(" or ")} should return a Response`;
    }
    const body = new Uint8Array(await response.arrayBuffer()).toBase64();
    const { status, headers } = response;
    // A string body implies text/plain, but a page that a worker builds is HTML.
    const hasStringBody =
      !response.url && headers.get("content-type") === "text/plain;charset=UTF-8";
    if (hasStringBody) headers.set("content-type", "text/html; charset=utf-8");
    return { url: response.url, status, headers: [...headers], body };
  }
}

/**
 * A script element reports the line of a syntax error, which `import()` does not.
 * @param {string} url @returns {Promise<number>} The line of the error, or 0.
 */
async function evaluateModule(url) {
  let errorLine = 0;
  const onError = (/** @type {ErrorEvent} */ event) => (errorLine = event.lineno);
  window.addEventListener("error", onError);
  await new Native.Promise((resolve) => {
    const script = document.createElement("script");
    document.head.append(
      assign(script, { type: "module", src: url, onload: resolve, onerror: resolve }),
    );
  });
  window.removeEventListener("error", onError);
  return errorLine;
}
