/** A visit that runs the workers' `html` and `index` handlers instead of a page function. */

/** @import { AnyRecord, Config, RuleMatch, VisitParameters } from "../types.js" */
/** @import { WindowShim } from "../html/window_shim.js" */
/** @import { WorkerRuntime } from "./worker_runtime.js" */
import { assign, defineProperty, Native, parseJson } from "../core/natives.js";
import { defineLazyProperty } from "../core/patching.js";
import { applyMetadata, UnrestrictedRequest } from "../html/downloads.js";
import { HtmlVisit } from "../html/html_visit.js";
import { getHref } from "../links/elements.js";
import { resolveUrl, stripCredentials } from "../links/urls.js";
import { extractContent, getPublicHref, indexLinksByUrl } from "./extraction.js";

export class WorkerVisit extends HtmlVisit {
  /** @type {Map<string, Element>} The page's links by URL, from before the cleanup. */
  #pageLinks = new Native.Map();
  /** @type {RuleMatch[]} */
  #ruleMatches = [];
  /** @type {Set<string> | null} The result's `links`, if it has any. */
  #resultUrls = null;
  #runtime;
  #chain;

  /**
   * @param {Config} config @param {VisitParameters} parameters
   * @param {WindowShim} page @param {AnyRecord} scope @param {WorkerRuntime} runtime
   */
  constructor(config, parameters, page, scope, runtime) {
    super(config, parameters, page, scope);
    this.#runtime = runtime;
    this.#chain = runtime.createChain();
  }

  runPageFunction() {
    super.runPageFunction(() => this.#runHandlers());
  }

  formatTimeoutError() {
    return this.#chain.formatTimeoutError("pageFunctionTimeout", this.parameters.timeout);
  }

  /** A link that a worker removed from the result is not followed, even if a rule selects it. */
  findRuleMatches() {
    const isRemoved = (/** @type {string} */ url) =>
      this.#pageLinks.has(url) && this.#resultUrls?.has(url) === false;
    return this.#ruleMatches.filter(({ element }) => !isRemoved(getPublicHref(element)));
  }

  extractLinks() {
    super.extractLinks();
    if (!this.mayFollowLinks) return;
    for (const url of this.#resultUrls ?? this.#pageLinks.keys()) {
      const element = this.#pageLinks.get(url);
      const href = element && getHref(element);
      const urlWithCredentials = href && stripCredentials(href) === url ? href : url;
      if (element) this.addLink({ type: "FoundLink", url: urlWithCredentials, element });
      else this.#addWorkerLink(url);
    }
  }

  async #runHandlers() {
    this.surveyLinks();
    this.#pageLinks = indexLinksByUrl(this.page.document);
    this.#ruleMatches = super.findRuleMatches();
    const context = this.#createWorkerContext();
    let result = await this.#chain.runHandlers("html", { window: this.window }, context, (page) => {
      if (!page?.window?.document) throw new TypeError("next, in html, takes the page");
      return extractContent(page.window.document, this.page.source.url, this.config);
    });
    if (Array.isArray(result?.links)) {
      /** @type {string[]} */
      const urls = result.links.map((/** @type {unknown} */ url) => `${url}`);
      this.#resultUrls = new Native.Set(
        urls.map((url) =>
          this.#pageLinks.has(url) ? url : this.page.documentUrl.resolveReference(url),
        ),
      );
    }
    this.skipsOutput = true;
    if ((result?.status ?? "ok") !== "ok") return result;
    await this.#chain.runHandlers("index", result, context, (indexed) => {
      this.skipsOutput = false;
      return (result = indexed);
    });
    return result;
  }

  #createWorkerContext() {
    const { source } = this.page;
    const { url, status, text } = source;
    const context = this.#runtime.createContext({ url });
    defineLazyProperty(context, "request", () => {
      const fields = parseJson(this.parameters.request);
      const { method, label, depth, uniqueKey, interceptRequestData } = fields;
      const request = new UnrestrictedRequest(stripCredentials(fields.url), {
        method,
        body: fields.postData,
      });
      return assign(request, { label, depth, uniqueKey, interceptRequestData });
    });
    defineLazyProperty(context, "response", () => {
      // The Response constructor rejects a status such as 999, which servers do send.
      const response = new Response(text, { status: status >= 200 && status < 300 ? 200 : 500 });
      defineProperty(response, "status", { value: status });
      return applyMetadata(response, source, resolveUrl(context.request.url, url));
    });
    return context;
  }

  /** Add a URL that is in the result but not on the page. @param {string} url */
  #addWorkerLink(url) {
    const element = assign(this.page.document.createElement("a"), { href: url });
    const rule = this.followRules?.matchFollowRule(element, url);
    if (rule) this.followRules?.addLink({ element, url, rule });
    else this.addLink({ type: "FoundLink", url, element });
  }
}
