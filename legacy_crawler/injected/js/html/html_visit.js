/** A visit to a page that is parsed but not rendered: links and forms are read, not clicked. */

/** @import { AnyRecord, Config, RuleMatch, VisitParameters } from "../types.js" */
/** @import { WindowShim } from "./window_shim.js" */
import { Native } from "../core/natives.js";
import { wrapMethod } from "../core/patching.js";
import { formatError } from "../core/user_code.js";
import { sleep } from "../core/waiting.js";
import { findFrame, getHref, LINKS, parseTarget } from "../links/elements.js";
import { buildFormCandidate, getFormMethod, SUBMIT_TYPES } from "../links/forms.js";
import { Visit } from "../visit.js";
import { TimeBudget } from "./time_budget.js";
import { registerVisit, unregisterVisit } from "./uncaught_errors.js";

/** How long to wait for requests that the page function sent and did not await. */
const PENDING_REQUESTS_TIMEOUT_MS = 1000;
const SCRIPT_ELEMENT_REASON = "a page that is not rendered loads no script element";

/** @type {WeakMap<Document, HtmlVisit>} */
const visitsByDocument = new Native.WeakMap();

export class HtmlVisit extends Visit {
  /**
   * @param {Config} config @param {VisitParameters} parameters
   * @param {WindowShim} page @param {AnyRecord} scope
   */
  constructor(config, parameters, page, scope) {
    super(config, parameters, page.window, scope);
    this.page = page;
    this.budget = new TimeBudget(0, () => this.reportTimeout());
    page.onCandidate = (candidate) => this.addLink(candidate);
    page.runTimerCallback = (callback) => this.#runTimerCallback(callback);
    /** @type {Visit["listFailedScripts"]} */
    this.listFailedScripts = () =>
      page.listAddedScripts().map((url) => [url, SCRIPT_ELEMENT_REASON]);
    page.document.addEventListener("click", ({ target, defaultPrevented }) => {
      if (!defaultPrevented && target instanceof Element) this.#addClickLink(target);
    });
    this.channel.drainPrecedingEvents = () =>
      page.network.unsentCookieLines.splice(0).map((line) => ({ kind: "documentCookie", line }));
    visitsByDocument.set(page.document, this);
  }

  startVisit() {
    this.copyIndex = registerVisit(this);
    this.budget.runCharged(() => this.runPageFunction());
  }

  startTimeout() {
    this.budget.remainingMs = this.parameters.timeout || Infinity;
  }

  /** @param {AnyRecord} options @param {AnyRecord} request */
  observeScriptRequest(options, request) {
    if (options.crossDomain) this.reportFailedScript(options.url, SCRIPT_ELEMENT_REASON);
    else super.observeScriptRequest(options, request);
  }

  /** @param {string} json @param {string | null} error */
  sendResult(json, error) {
    if (!this.hasResult) this.#scheduleLinkExtraction();
    super.sendResult(json, error);
  }

  endVisit() {
    super.endVisit();
    unregisterVisit(this);
    this.budget.close();
    this.page.close();
    // Terminating a script also discards a flush that was scheduled.
    this.channel.scheduleFlush();
  }

  extractLinks() {
    const { isCopy } = this.parameters;
    this.surveyLinks();
    if (!isCopy) this.addRefreshLink(Infinity);
    if (!this.mayFollowLinks) return;
    this.rules?.enableSkipRules();
    for (const match of this.findRuleMatches()) if (match.url) this.rules?.addLink(match);
    this.linkFilter.isReadOnly = true;
    for (const element of isCopy ? [] : this.findClickableElements()) {
      if (this.rejectIfSkipped(element)) continue;
      const href = getHref(element);
      // Checking an input needs no script, and changes what its form submits.
      const isCheckable =
        element instanceof HTMLInputElement && /^(?:checkbox|radio)$/.test(element.type);
      if (isCheckable) element.click();
      else this.#addClickLink(element, href);
      if (href) this.addLink({ type: "FoundLink", url: href, element });
    }
  }

  /** @returns {RuleMatch[]} */
  findRuleMatches() {
    return this.followRules?.findMatches() ?? [];
  }

  /** @param {HTMLFormElement} form @param {HTMLElement | null} submitter @param {Element} [element] */
  addFormLink(form, submitter, element) {
    if (getFormMethod(form, submitter) === "dialog") return;
    this.addLink({ ...buildFormCandidate(form, submitter, this.page.documentUrl.href), element });
  }

  /** A thrown value may have no stack that identifies the visit. @param {() => void} callback */
  #runTimerCallback(callback) {
    try {
      this.budget.runCharged(callback);
    } catch (error) {
      this.reportUncaughtError(formatError(error));
    }
  }

  /** Extract the links in the next microtask, so that they share a batch with the result. */
  async #scheduleLinkExtraction() {
    this.budget.close();
    const { timeout } = this.parameters;
    this.budget = new TimeBudget(timeout && timeout + PENDING_REQUESTS_TIMEOUT_MS, () =>
      this.#abortLinkExtraction(
        `the task's code did not finish within pageFunctionTimeout (${timeout} ms)`,
      ),
    );
    const { pendingRequests } = this.page.network;
    await null;
    if (pendingRequests.size) {
      const allSettled = Native.Promise.allSettled(pendingRequests);
      await Native.Promise.race([allSettled, sleep(PENDING_REQUESTS_TIMEOUT_MS)]);
    }
    try {
      this.budget.runCharged(() => this.extractLinks());
      this.endVisit();
    } catch (error) {
      this.#abortLinkExtraction(formatError(error));
    }
  }

  /** @param {string} error */
  #abortLinkExtraction(error) {
    this.linkFilter.errors.add(`Following links failed: ${error}`);
    this.endVisit();
  }

  /** Add the request that a click would make. @param {Element} element @param {string | null} [href] */
  #addClickLink(element, href) {
    const isLink = element.localName === "a" && href;
    const target = isLink ? element : element.closest(`${LINKS}, button, input`);
    if (target instanceof HTMLButtonElement || target instanceof HTMLInputElement) {
      const isSubmitter = SUBMIT_TYPES.test(target.type) && !target.matches(":disabled");
      if (isSubmitter && target.form) this.addFormLink(target.form, target, element);
      else if (target.parentElement) this.#addClickLink(target.parentElement);
    } else if (target) {
      const isMainFrame = !findFrame(
        parseTarget(target.getAttribute("target")),
        this.page.document,
      );
      const url = isLink ? href : (getHref(target) ?? "");
      this.addLink({ type: "LinkClicked", url, element, isMainFrame });
    }
  }
}

/** Make `submit()` and `requestSubmit()` add a link to the visit of the form's document. */
export function installFormShims() {
  const { prototype } = HTMLFormElement;
  wrapMethod(prototype, "submit", (_, form) =>
    visitsByDocument.get(form.ownerDocument)?.addFormLink(form, null),
  );
  wrapMethod(prototype, "requestSubmit", (_, form, [submitter]) => {
    const visit = visitsByDocument.get(form.ownerDocument);
    if (visit && (form.noValidate || submitter?.formNoValidate || form.checkValidity())) {
      visit.addFormLink(form, submitter ?? null);
    }
  });
}
