/** Accepts or rejects each candidate link by the rewrites, rules, pseudo-URLs and interceptRequest. */

/** @import { AnyRecord, Candidate, Config, Skip } from "../types.js" */
import { toJson } from "../core/json.js";
import { apply, assign, Native, parseJson } from "../core/natives.js";
import { hashText } from "../core/text.js";
import { compileFunction, formatError } from "../core/user_code.js";
import { getLinkText } from "./elements.js";
import { isWritingForm } from "./forms.js";
import { SkipReason } from "./skip_reason.js";
import {
  computeUniqueKey,
  getFragment,
  isAllowedClickRequest,
  isHttpUrl,
  matchPseudoUrls,
  rewriteUrl,
  stripFragment,
} from "./urls.js";

const MAX_UNMATCHED_SAMPLES = 50;
const MAX_FUNCTION_ERRORS = 5;
// `#/cart`, `#!cart` or `#page=2`, as opposed to a scroll target.
const ROUTE_FRAGMENT = /^!.|[/=]./;

export class LinkFilter {
  /** @type {(candidate: Candidate) => string | null} Returns the name of a matching skip rule. */
  matchSkipRule = () => null;
  /** @type {Set<string>} */
  errors = new Native.Set();
  /** @type {Set<string>} The query parameters that hold a password, in any candidate so far. */
  passwordNames = new Native.Set();
  /** Once link discovery sets it, the document may neither send nor enqueue a write. */
  isReadOnly = false;
  #config;
  #context;
  #interceptRequest;
  #onPatternLimit = (/** @type {string} */ message) => this.recordFunctionError(message);
  /** @type {Map<string, AnyRecord>} By uniqueKey. */
  #acceptedLinks = new Native.Map();
  /** @type {Map<string, Skip>} By URL. */
  #skips = new Native.Map();
  /** @type {Map<string, ReturnType<typeof matchPseudoUrls> & {uniqueKey: string} | null>} */
  #urlAnalyses = new Native.Map();
  /** @type {AnyRecord[]} */
  #decisions = [];
  #duplicatePostCount = 0;
  /** @type {Map<string, string>} By uniqueKey, for the accepted links that have one. */
  #fragments = new Native.Map();
  /** @type {Set<string>} */
  #duplicateFragmentUrls = new Native.Set();
  /** @type {string | undefined} */
  #requestedAt;
  /** @type {number | undefined} */
  #depth;
  /** @type {AnyRecord | undefined} */
  #referrer;

  /** @param {Config} config @param {AnyRecord} context For interceptRequest. @param {object} scope */
  constructor(config, context, scope) {
    this.#config = config;
    this.#context = context;
    this.#interceptRequest =
      config.interceptRequest && compileFunction(config.interceptRequest, scope);
  }

  /** @param {Candidate} candidate @returns {AnyRecord | null} The link, if it is accepted and new. */
  filterLink(candidate) {
    const config = this.#config;
    if (candidate.passwords && candidate.method !== "POST") {
      for (const [before] of candidate.passwords) this.passwordNames.add(before.slice(1, -1));
    }
    const originalUrl = candidate.url.trim();
    if (originalUrl.length > config.limits.maxUrlLength)
      return this.rejectLink(candidate, SkipReason.URL_TOO_LONG);
    if (!this.#analyzeUrl(originalUrl)) return this.rejectLink(candidate, SkipReason.NOT_HTTP);
    if (
      this.isReadOnly &&
      isWritingForm(candidate) &&
      !isAllowedClickRequest(originalUrl, config, this.#onPatternLimit)
    ) {
      return this.rejectLink(candidate, SkipReason.WRITING_FORM);
    }
    const url = candidate.clickIndex
      ? originalUrl
      : rewriteUrl(originalUrl, config.rewrites, this.#onPatternLimit);
    const analysis = url === null ? null : this.#analyzeUrl(url);
    if (url === null || !analysis) return this.rejectLink(candidate, SkipReason.BLOCKED_BY_REWRITE);
    const skipRule = this.matchSkipRule({ ...candidate, url });
    const willLoad = !skipRule && (analysis.isMatch || !!candidate.selectedBy);
    if (willLoad || this.#interceptRequest) {
      const uniqueKey = toOptionalString(candidate.uniqueKey) || analysis.uniqueKey;
      const label = candidate.label || analysis.label;
      const proposed = normalizeRequest({ ...candidate, url, uniqueKey, label }, config);
      const request = this.#callInterceptRequest(proposed, candidate, willLoad);
      if (request) return this.#acceptLink(candidate, request);
    }
    if (willLoad) return this.rejectLink(candidate, SkipReason.DROPPED_BY_INTERCEPT_REQUEST);
    if (skipRule) return this.rejectLink(candidate, SkipReason.SKIP_RULE, skipRule);
    return this.rejectLink(candidate, SkipReason.NO_MATCHING_PSEUDO_URL);
  }

  /** @param {Candidate} candidate @param {Skip["reason"]} reason @param {string} [rule] */
  rejectLink(candidate, reason, rule) {
    const skip = { reason, rule };
    this.#skips.set(candidate.url, skip);
    this.recordDecision(candidate, null, skip);
    return null;
  }

  /** @param {string} url */
  isRejected(url) {
    return this.#skips.has(url);
  }

  /** Record a failure of one of the task's functions or patterns. @param {string} message */
  recordFunctionError(message) {
    if (this.errors.size < MAX_FUNCTION_ERRORS) this.errors.add(message);
  }

  /** Expose the page's result to later calls of interceptRequest. @param {string} json */
  setPageResult(json) {
    if (!this.#interceptRequest) return;
    this.#context.request.pageFunctionResult = parseJson(json);
    this.#referrer = undefined;
  }

  /** @param {Candidate} candidate @param {AnyRecord | null} request @param {Skip | null} skip */
  recordDecision(candidate, request, skip) {
    if (!this.#config.reportsLinkDecisions) return;
    this.#decisions.push({
      url: (request ?? candidate).url.slice(0, 2000),
      text: candidate.element ? getLinkText(candidate.element).slice(0, 200) : "",
      type: candidate.type,
      method: request?.method ?? `${candidate.method ?? "GET"}`,
      label: request?.label ?? null,
      uniqueKey: request?.uniqueKey ?? null,
      bodyHash: request?.postData ? hashText(request.postData + request.uniqueKey) : null,
      selectedBy: candidate.selectedBy,
      skip,
    });
  }

  /** Return the links and decisions since the previous report, and forget them. */
  drainReport() {
    /** @type {Map<string, Skip & {count: number}>} */
    const skipCounts = new Native.Map();
    const countSkip = (/** @type {Skip} */ skip, /** @type {number} */ count) => {
      const key = skip.rule ?? skip.reason;
      const entry = skipCounts.get(key);
      if (entry) entry.count += count;
      else if (count) skipCounts.set(key, { ...skip, count });
    };
    countSkip({ reason: SkipReason.DUPLICATE_POST }, this.#duplicatePostCount);
    countSkip({ reason: SkipReason.DUPLICATE_FRAGMENT }, this.#duplicateFragmentUrls.size);
    /** @type {string[]} */
    const unmatched = [];
    this.#skips.forEach((skip, url) => {
      countSkip(skip, 1);
      if (
        skip.reason === SkipReason.NO_MATCHING_PSEUDO_URL &&
        unmatched.length < MAX_UNMATCHED_SAMPLES
      ) {
        unmatched.push(url.slice(0, 300));
      }
    });
    const links = [...this.#acceptedLinks.values()].map(omitDefaults);
    this.#acceptedLinks.clear();
    this.#skips.clear();
    this.#fragments.clear();
    this.#duplicateFragmentUrls.clear();
    this.#duplicatePostCount = 0;
    return {
      links,
      skips: [...skipCounts.values()],
      unmatched: links.length ? [] : unmatched,
      linkDecisions: this.#decisions.splice(0),
      errors: [...this.errors],
      passwordNames: [...this.passwordNames],
    };
  }

  /** Returns null unless `url` is an HTTP URL. @param {string} url */
  #analyzeUrl(url) {
    let analysis = this.#urlAnalyses.get(url);
    if (analysis === undefined) {
      analysis = isHttpUrl(url)
        ? {
            ...matchPseudoUrls(url, this.#config, this.#onPatternLimit),
            uniqueKey: computeUniqueKey(url, this.#config),
          }
        : null;
      this.#urlAnalyses.set(url, analysis);
    }
    return analysis;
  }

  /**
   * @param {ReturnType<typeof normalizeRequest>} proposed
   * @param {Candidate} candidate @param {boolean} willLoad
   * @returns {AnyRecord | null} The request to enqueue, if any.
   */
  #callInterceptRequest(proposed, candidate, willLoad) {
    if (!this.#interceptRequest) return proposed;
    const isStartUrl = candidate.type === "StartUrl";
    const page = this.#context.request;
    const newRequest = {
      id: null,
      ...proposed,
      interceptRequestData:
        proposed.interceptRequestData && parseJson(proposed.interceptRequestData),
      requestedAt: (this.#requestedAt ??= new Native.Date().toISOString()),
      type: candidate.type,
      isMainFrame: candidate.isMainFrame ?? true,
      willLoad,
      depth: isStartUrl ? 0 : (this.#depth ??= page.depth + 1),
      referrerId: isStartUrl ? null : page.id,
      referrer: isStartUrl ? null : (this.#referrer ??= { ...page, referrer: undefined }),
    };
    this.#context.clickedElement = candidate.element ?? null;
    try {
      const returned = apply(this.#interceptRequest, undefined, [this.#context, newRequest]);
      if (returned === null || returned === undefined) return null;
      if (typeof returned !== "object" || typeof returned.then === "function") {
        throw `it returned a ${returned.then ? "promise" : typeof returned}, not a request or null`;
      }
      if (returned.url !== proposed.url && !isHttpUrl(`${returned.url}`.trim())) {
        throw `it returned an invalid url: ${returned.url}`;
      }
      return (returned.willLoad ?? willLoad) ? normalizeRequest(returned, this.#config) : null;
    } catch (error) {
      const message = `interceptRequest failed: ${formatError(error)}`;
      if (isStartUrl) return { ...proposed, error: message };
      this.recordFunctionError(message);
      return willLoad ? proposed : null;
    }
  }

  /**
   * Whether `request` is another route of this page or of an accepted link, and has its uniqueKey.
   * @param {Candidate} candidate @param {AnyRecord} request @param {string} fragment
   */
  #isDuplicateRoute({ element }, { url, uniqueKey, method }, fragment) {
    if (this.#config.considerUrlFragment || method !== "GET") return false;
    if (uniqueKey !== computeUniqueKey(url, this.#config)) return false;
    const page = this.#context.request;
    const isRoute = ROUTE_FRAGMENT.test(fragment);
    if (uniqueKey !== page.uniqueKey) {
      return (
        isRoute && this.#acceptedLinks.has(uniqueKey) && this.#fragments.get(uniqueKey) !== fragment
      );
    }
    if (fragment === getFragment(page.url)) return false;
    return isRoute || (!!element && isMissingScrollTarget(fragment, element.ownerDocument));
  }

  /** @param {Candidate} candidate @param {AnyRecord} request */
  #acceptLink(candidate, request) {
    const { considerUrlFragment, limits } = this.#config;
    const fragment = getFragment(request.url);
    if (fragment && this.#isDuplicateRoute(candidate, request, fragment)) {
      this.#duplicateFragmentUrls.add(request.url);
      this.recordDecision(candidate, request, { reason: SkipReason.DUPLICATE_FRAGMENT });
      return null;
    }
    const existing = this.#acceptedLinks.get(request.uniqueKey);
    this.recordDecision(candidate, request, null);
    if (existing) {
      if (candidate.supersedesFoundLink && existing.type === "FoundLink")
        existing.type = candidate.type;
      if (request.method === "POST" && request.postData !== existing.postData)
        this.#duplicatePostCount++;
      return null;
    }
    if (this.#acceptedLinks.size >= limits.maxLinks) {
      this.errors.add(`The page has over ${limits.maxLinks} links; the rest were left out`);
      return null;
    }
    const hasOriginalUrl = request.url === candidate.url;
    const isElementUrl = candidate.element && !candidate.clickIndex && hasOriginalUrl;
    const link = assign(request, {
      // Without considerUrlFragment, a link's fragment is only a scroll target.
      url: isElementUrl && !considerUrlFragment ? stripFragment(request.url) : request.url,
      type: candidate.type,
      isMainFrame: candidate.isMainFrame,
      passwords: candidate.passwords,
      clickIndex: hasOriginalUrl ? candidate.clickIndex : undefined,
      isAutomatic: candidate.type === "Other" && !candidate.element,
    });
    this.#acceptedLinks.set(link.uniqueKey, link);
    if (fragment) this.#fragments.set(link.uniqueKey, fragment);
    return link;
  }
}

/** `#top`, `#0` and `#!` need no target. @param {string} fragment @param {Document} document */
function isMissingScrollTarget(fragment, document) {
  if (!/^(?!top$)[\w-]{2,}$/i.test(fragment)) return false;
  return !document.getElementById(fragment) && !document.getElementsByName(fragment).length;
}

/** @param {unknown} value */
function toOptionalString(value) {
  return value === undefined || value === null ? null : `${value}`;
}

/**
 * Coerce the fields that user code may set to the types of the request queue.
 * @param {AnyRecord} request @param {Config} config
 */
function normalizeRequest(request, config) {
  const url = `${request.url}`.trim();
  const isPost = `${request.method}`.toUpperCase() === "POST";
  const body = request.postData;
  const data = request.interceptRequestData;
  return {
    url,
    uniqueKey: toOptionalString(request.uniqueKey) || computeUniqueKey(url, config),
    label: toOptionalString(request.label) || null,
    method: isPost ? "POST" : "GET",
    postData: isPost
      ? body?.constructor === Object
        ? toJson(body)
        : toOptionalString(body)
      : null,
    contentType: isPost ? toOptionalString(request.contentType) || null : null,
    queuePosition: `${request.queuePosition}`.toUpperCase() === "FIRST" ? "FIRST" : "LAST",
    interceptRequestData: data === undefined || data === null ? null : toJson(data),
  };
}

/** Most links have only default values, which need not be serialized. @param {AnyRecord} link */
function omitDefaults(link) {
  return {
    url: link.url,
    type: link.type,
    uniqueKey: link.uniqueKey === link.url ? undefined : link.uniqueKey,
    label: link.label ?? undefined,
    method: link.method === "GET" ? undefined : link.method,
    postData: link.postData ?? undefined,
    contentType: link.contentType ?? undefined,
    queuePosition: link.queuePosition === "LAST" ? undefined : link.queuePosition,
    interceptRequestData: link.interceptRequestData ?? undefined,
    isMainFrame: link.isMainFrame === false ? false : undefined,
    passwords: link.passwords,
    clickIndex: link.clickIndex,
    isAutomatic: link.isAutomatic || undefined,
    error: link.error,
  };
}
