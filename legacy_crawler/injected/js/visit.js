/** One visit, in any rendering mode: runs the page function, then reports the links. */

/** @import { AnyRecord, Candidate, Config, PageWindow, VisitParameters } from "./types.js" */
/** @import { FailedScript } from "./core/timeout_causes.js" */
import { Channel } from "./core/channel.js";
import { toJson } from "./core/json.js";
import { assign, getEpochTime, Native, parseJson } from "./core/natives.js";
import { hasPasswordField } from "./core/password_fields.js";
import { TimeoutCauses } from "./core/timeout_causes.js";
import { nativeClearTimeout, nativeSetTimeout } from "./core/timers.js";
import {
  compileFunction,
  createConsole,
  createContext,
  createLibraries,
  formatError,
} from "./core/user_code.js";
import { getHref, LINKS } from "./links/elements.js";
import { getTargetUrl } from "./links/forms.js";
import { LevelRules } from "./links/level_rules.js";
import { LinkFilter } from "./links/link_filter.js";
import { SkipReason } from "./links/skip_reason.js";
import { isHttpUrl, isOtherPage, resolveUrl } from "./links/urls.js";

const ROBOTS_TAGS = "meta[name=robots i], meta[name=legacy-crawler i]";
const NOFOLLOW = /(?:^|[\s,])(?:nofollow|none)(?:$|[\s,])/i;
const REFRESH = /^\s*(\d+)[\d.]*[\s;,]+(?:url\s*=\s*)?(['"]?)(.+?)\2\s*$/i;

const encodeUtf8 = TextEncoder.prototype.encode.bind(new TextEncoder());
const MAX_BYTES_PER_CODE_UNIT = 3;

export class Visit {
  skipsLinks = false;
  skipsOutput = false;
  hasResult = false;
  hasEnded = false;
  snapshotCount = 0;
  startedAt = getEpochTime();
  timerId = 0;
  /** @type {() => unknown} */
  onResult = () => {};
  /** @type {() => unknown[]} */
  listFailedResources = () => [];
  /** @type {() => FailedScript[]} Besides those that `context.jQuery` requested. */
  listFailedScripts = () => [];
  timeoutCauses = new TimeoutCauses();
  /** Which copy of the page function runs; see `compileFunction`. */
  copyIndex = 0;
  #hasPasswordField = false;
  /** @type {AnyRecord | undefined} */
  #survey;

  /**
   * @param {Config} config @param {VisitParameters} parameters @param {PageWindow} pageWindow
   * @param {AnyRecord} scope Names that shadow the page's globals in the task's functions.
   */
  constructor(config, parameters, pageWindow, scope = Object.create(null)) {
    this.config = config;
    this.parameters = parameters;
    this.window = pageWindow;
    this.channel = new Channel(config.limits.maxLogLines);
    this.scope = scope;
    scope.console = createConsole((level, text) => this.channel.sendLog(level, text));
    this.libraries = createLibraries(config.libraries, pageWindow, (options, request) =>
      this.observeScriptRequest(options, request),
    );
    this.linkFilter = new LinkFilter(config, this.createBaseContext(), scope);
    this.linkFilter.passwordNames = new Native.Set(parameters.passwordNames);
    const level = parameters.level === null ? null : config.levels[parameters.level];
    this.rules = level && new LevelRules(level, this);
  }

  /** @param {Candidate} candidate */
  addLink(candidate) {
    return this.hasEnded ? null : this.linkFilter.filterLink(candidate);
  }

  /** Run the page function, or `runWorkers` instead of it. @param {() => unknown} [runWorkers] */
  runPageFunction(runWorkers) {
    this.#hasPasswordField = this.#isRedirected() && hasPasswordField(this.window.document);
    this.startedAt = getEpochTime();
    this.startTimeout();
    let willFinishLater = false;
    const context = this.createPageContext(() => (willFinishLater = true));
    const onReturn = (/** @type {unknown} */ value) => willFinishLater || this.reportResult(value);
    const onError = (/** @type {unknown} */ error) =>
      this.reportError(
        `${runWorkers ? "A worker" : "The page function"} failed: ${formatError(error)}`,
      );
    try {
      const source = this.config.pageFunction;
      const pageFunction = source && compileFunction(source, this.scope, this.copyIndex);
      const returned = runWorkers ? runWorkers() : pageFunction ? pageFunction(context) : null;
      if (typeof returned?.then === "function") returned.then(onReturn, onError);
      else onReturn(returned);
    } catch (error) {
      onError(error);
    }
  }

  #isRedirected() {
    const { url, loadedUrl } = parseJson(this.parameters.request);
    return isOtherPage(loadedUrl, url, this.config);
  }

  startTimeout() {
    const { timeout } = this.parameters;
    nativeClearTimeout(this.timerId);
    if (timeout) this.timerId = nativeSetTimeout(() => this.reportTimeout(), timeout);
  }

  formatTimeoutError() {
    const subject = this.config.hasWorkers ? "A worker" : "The page function";
    return `${subject} did not finish within pageFunctionTimeout (${this.parameters.timeout} ms)`;
  }

  reportTimeout(error = this.formatTimeoutError()) {
    for (const script of this.listFailedScripts()) this.timeoutCauses.addScript(script);
    this.reportError([error, ...this.timeoutCauses.listMessages()].join(". "));
  }

  /** For an exception in a callback, which may yet be followed by a result. @param {string} error */
  reportUncaughtError(error) {
    const message = !this.hasResult && this.timeoutCauses.addError(error);
    if (message) this.channel.sendLog("error", message);
  }

  /** @param {string} reference @param {string} reason */
  reportFailedScript(reference, reason) {
    const url = resolveUrl(reference, this.window.document.baseURI);
    const message = !this.hasResult && this.timeoutCauses.addScript([url, reason]);
    if (message) this.channel.sendLog("warn", message);
  }

  /** @param {AnyRecord} options Those of `jQuery.ajax`. @param {AnyRecord} request Its jqXHR. */
  observeScriptRequest({ url, crossDomain }, request) {
    request.fail((/** @type {unknown[]} */ ...[, cause, error]) => {
      // jQuery loads from another origin with a script element, and then invents a status.
      const status = request.status && !crossDomain ? `status ${request.status}` : "";
      if (cause === "abort") return;
      this.reportFailedScript(url, cause === "parsererror" ? formatError(error) : status);
    });
  }

  createBaseContext() {
    return createContext(this.libraries, this.parameters.request, this.config.customData);
  }

  /** @param {() => void} willFinishLater */
  createPageContext(willFinishLater) {
    return assign(this.createBaseContext(), {
      stats: this.parameters.stats,
      actorRunId: this.config.runId,
      actorTaskId: this.config.taskId,
      willFinishLater: () => void willFinishLater(),
      finish: (/** @type {unknown} */ result) => this.reportResult(result),
      skipLinks: () => void (this.skipsLinks = true),
      skipOutput: () => void (this.skipsOutput = true),
      saveSnapshot: (/** @type {unknown} */ title) => this.saveSnapshot(title),
      saveCookies: (/** @type {unknown} */ cookies) =>
        this.channel.sendEvent({ kind: "cookies", cookies: toJson(cookies) }),
      enqueuePage: (/** @type {any[]} */ ...args) => this.enqueuePage(args),
    });
  }

  /** @param {any[]} args A request, or its url, method, postData and contentType. */
  enqueuePage([first, method, postData, contentType]) {
    const isUrl = typeof first === "string" || first instanceof Native.URL;
    const request = isUrl ? { url: first, method, postData, contentType } : (first ?? {});
    this.addLink({
      type: "UserEnqueued",
      selectedBy: "enqueuePage",
      url: `${request.url ?? ""}`,
      uniqueKey: request.uniqueKey,
      label: request.label,
      method: request.method,
      postData: request.postData,
      contentType: request.contentType,
      queuePosition: request.queuePosition,
      interceptRequestData: request.interceptRequestData,
    });
  }

  /** @param {unknown} title */
  saveSnapshot(title) {
    const { maxSnapshots } = this.config.limits;
    if (++this.snapshotCount > maxSnapshots) {
      if (this.snapshotCount === maxSnapshots + 1)
        this.channel.sendLog("warn", `A page keeps only its first ${maxSnapshots} snapshots.`);
      return;
    }
    const name = `${title ?? ""}`.slice(0, 200);
    this.channel.sendEvent({ kind: "snapshot", name, html: this.serializeDocument() });
  }

  serializeDocument() {
    const { doctype, documentElement } = this.window.document;
    return (doctype ? `<!DOCTYPE ${doctype.name}>` : "") + (documentElement?.outerHTML ?? "");
  }

  /** @param {unknown} result */
  reportResult(result) {
    if (this.hasResult) return;
    let json;
    try {
      json = toJson(result);
    } catch (error) {
      return this.reportError(`The result cannot be stored as JSON: ${formatError(error)}`);
    }
    const { maxResultBytes } = this.config.limits;
    const mayExceedLimit = json.length * MAX_BYTES_PER_CODE_UNIT > maxResultBytes;
    if (mayExceedLimit && encodeUtf8(json).length > maxResultBytes) {
      return this.reportError(`The result is over the limit of ${maxResultBytes / 2 ** 20} MB`);
    }
    this.sendResult(json, null);
  }

  /** @param {string} error */
  reportError(error) {
    this.sendResult("null", error);
  }

  /** @param {string} json @param {string | null} error */
  sendResult(json, error) {
    if (this.hasResult) return;
    this.hasResult = true;
    nativeClearTimeout(this.timerId);
    this.onResult();
    this.linkFilter.setPageResult(json);
    this.channel.sendEvent({
      kind: "result",
      json,
      error,
      skipsOutput: this.skipsOutput && !error,
      startedAt: this.startedAt,
      finishedAt: getEpochTime(),
      html: this.parameters.includesHtml ? this.serializeDocument() : undefined,
      hasPasswordField: this.#hasPasswordField,
      failedResources: this.listFailedResources(),
    });
  }

  get mayFollowLinks() {
    return this.parameters.isBelowMaxDepth && !this.skipsLinks && !this.hasNofollow;
  }

  /** The level's rules, unless the maximum level keeps them from adding links. */
  get followRules() {
    return this.parameters.mayFollowRules ? this.rules : null;
  }

  get hasNofollow() {
    if (!this.config.obeysRobots) return false;
    const tags = [...this.window.document.querySelectorAll(ROBOTS_TAGS)];
    return (
      this.parameters.nofollow ||
      tags.some((tag) => NOFOLLOW.test(tag.getAttribute("content") ?? ""))
    );
  }

  /** @returns {Element[]} */
  findClickableElements() {
    const selector = this.config.clickableElementsSelector;
    return selector ? [...this.window.document.querySelectorAll(selector)] : [];
  }

  /** Record the facts that explain a start page without links. Call it before any click. */
  surveyLinks(pendingRequestCount = 0, resourceErrorStatus = 0) {
    if (!this.parameters.isStartPage && !this.config.reportsLinkDecisions) return;
    const { document } = this.window;
    const anchors = [...document.querySelectorAll(LINKS)];
    this.#survey ??= {
      anchorCount: anchors.filter((anchor) => isHttpUrl(getHref(anchor) ?? "")).length,
      clickableCount: this.findClickableElements().length,
      pendingRequestCount,
      resourceErrorStatus,
      hasScripts: !!document.querySelector("script:not([type*=json i])"),
      skipsLinks: this.skipsLinks,
    };
  }

  /** @param {Element} element */
  findSkipRule(element) {
    return this.rules?.findSkipRule(element) ?? null;
  }

  /**
   * Returns true if a skip rule forbids clicking `element`. interceptRequest still sees its href.
   * @param {Element} element
   */
  rejectIfSkipped(element) {
    const rule = this.findSkipRule(element);
    if (!rule) return false;
    const href = getHref(element);
    const url = href ?? getTargetUrl(element) ?? this.window.location.href;
    if (href) this.addLink({ type: "FoundLink", url, element });
    else
      this.linkFilter.rejectLink({ type: "LinkClicked", url, element }, SkipReason.SKIP_RULE, rule);
    return true;
  }

  /** Add the target of a refresh whose delay is at most `maxDelaySeconds`. */
  addRefreshLink(maxDelaySeconds = 0) {
    const { document } = this.window;
    const tag = document.querySelector("meta[http-equiv=refresh i]");
    const parts = REFRESH.exec(tag?.getAttribute("content") ?? this.parameters.refresh);
    if (parts && +parts[1] <= maxDelaySeconds) {
      this.addLink({ type: "Other", url: resolveUrl(parts[3], document.baseURI) });
    }
  }

  /** Send the links, and ignore later ones. @param {object} [extraFields] For the event. */
  endVisit(extraFields) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.channel.sendEvent({
      kind: "links",
      ...this.linkFilter.drainReport(),
      nofollow: this.parameters.isBelowMaxDepth && !this.skipsLinks && this.hasNofollow,
      rules: [...(this.rules?.matchedRuleNames ?? [])],
      survey: this.#survey,
      failedResources: this.listFailedResources(),
      ...extraFields,
    });
  }
}
