/** The failures that can keep a page function from finishing. Its timeout's error quotes them. */

import { Native } from "./natives.js";

const MAX_ERRORS = 5;
const MAX_SCRIPTS = 5;
const MAX_URL_LENGTH = 300;

/** @typedef {[url: string, reason: string]} FailedScript The reason may be empty. */

/** Without the query, which holds cache busters and API keys. @param {string} url */
function getScriptName(url) {
  return url.replace(/[?#].*/s, "").slice(0, MAX_URL_LENGTH);
}

/** @param {FailedScript} script */
function formatScript([url, reason]) {
  return `The script ${getScriptName(url)} failed to load${reason && ` (${reason})`}`;
}

export class TimeoutCauses {
  /** @type {Set<string>} */
  #errors = new Native.Set();
  /** @type {Map<string, string>} The messages, by script name. */
  #scripts = new Native.Map();

  /** Returns the message to log, unless it is repeated or over the limit. @param {string} error */
  addError(error) {
    const message = `Uncaught ${error}`;
    if (this.#errors.has(message) || this.#errors.size >= MAX_ERRORS) return null;
    this.#errors.add(message);
    return message;
  }

  /** Returns the same as `addError`. @param {FailedScript} script */
  addScript(script) {
    const name = getScriptName(script[0]);
    if (this.#scripts.has(name) || this.#scripts.size >= MAX_SCRIPTS) return null;
    const message = formatScript(script);
    this.#scripts.set(name, message);
    return message;
  }

  listMessages() {
    return [...this.#errors, ...this.#scripts.values()];
  }
}
