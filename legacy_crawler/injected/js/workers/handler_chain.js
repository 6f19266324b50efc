/** Calls the workers' handlers as middleware, and tracks which of them are running. */

/** @import { AnyRecord } from "../types.js" */
import { formatError } from "../core/user_code.js";

/** @typedef {{name: string, handlers: AnyRecord}} WorkerModule */

export class HandlerChain {
  /** @type {string[]} The innermost last. */
  #runningHandlers = [];
  #workers;

  /** @param {WorkerModule[]} workers */
  constructor(workers) {
    this.#workers = workers;
  }

  /**
   * Call one handler of every worker that has it, the first worker's outermost.
   * @param {string} handlerName @param {unknown} initialValue @param {object} context
   * @param {(value: any) => unknown} innermost
   */
  runHandlers(handlerName, initialValue, context, innermost) {
    const workers = this.#workers.filter(({ handlers }) => handlers[handlerName]);
    /** @param {number} index @param {unknown} value @returns {Promise<any>} */
    const runHandlerAt = async (index, value) => {
      if (index === workers.length) return await innermost(value);
      const next = (/** @type {unknown} */ nextValue = value) => runHandlerAt(index + 1, nextValue);
      return await this.callHandler(workers[index], handlerName, [value, context, next]);
    };
    return runHandlerAt(0, initialValue);
  }

  /** @param {WorkerModule} worker @param {string} handlerName @param {unknown[]} args */
  async callHandler({ name, handlers }, handlerName, args) {
    const label = `${handlerName} in ${name}`;
    this.#runningHandlers.push(label);
    try {
      return await handlers[handlerName]?.(...args);
    } catch (error) {
      // Only an Error has a stack trace that names the worker.
      throw error instanceof Error ? error : new Error(`${formatError(error)} (from ${label})`);
    } finally {
      this.#runningHandlers.splice(this.#runningHandlers.lastIndexOf(label), 1);
    }
  }

  /** @param {string} field The task's field that sets the timeout. @param {number} timeoutMs */
  formatTimeoutError(field, timeoutMs) {
    const label = this.#runningHandlers.at(-1);
    return `A worker did not finish within ${field} (${timeoutMs} ms)${label ? `: ${label}` : ""}`;
  }
}
