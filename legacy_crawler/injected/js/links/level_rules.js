/** Applies one level of the crawling rules to a page: which elements it selects and skips. */

/** @import { Level, Rule, RuleMatch } from "../types.js" */
/** @import { Visit } from "../visit.js" */
import { Native } from "../core/natives.js";
import { compileRegex } from "../core/text.js";
import { compileFunction, formatError } from "../core/user_code.js";
import {
  CONTROLS,
  findOnclickUrl,
  getHref,
  getLinkText,
  INPUT_BUTTONS,
  isClickable,
  LINKS,
  queryElements,
} from "./elements.js";
import { getTargetUrl } from "./forms.js";
import { SkipReason } from "./skip_reason.js";
import { isHttpUrl, isOtherPage, resolveUrl, rewriteUrl } from "./urls.js";

const MAX_CONTROL_TEXT_LENGTH = 300;
const FOLLOW_KEYS = ["followText", "followUrl", "followInternal", "followExternal"];
const SKIP_KEYS = ["skipText", "skipUrl"];

export class LevelRules {
  /** @type {Set<string>} The rules that selected or skipped an element. */
  matchedRuleNames = new Native.Set();
  #visit;
  #followRules;
  #skipRules;
  #linkSelector;
  /** @type {string | undefined} */
  #pageSite;

  /** @param {Level} level @param {Visit} visit */
  constructor(level, visit) {
    this.level = level;
    this.positionRules = level.rules.filter(({ key }) => key === "positions");
    this.#visit = visit;
    this.#followRules = level.rules.filter(({ key }) => FOLLOW_KEYS.includes(key));
    this.#skipRules = level.rules.filter(({ key }) => SKIP_KEYS.includes(key));
    this.#linkSelector = level.urlFromOnclick ? `${LINKS}, [onclick]` : LINKS;
  }

  /** Make the link filter apply the skip rules to every later link that has an element. */
  enableSkipRules() {
    this.#visit.linkFilter.matchSkipRule = ({ element, url, clickIndex }) =>
      element && !clickIndex ? this.matchSkipRule(element, url) : null;
  }

  /**
   * The skip rule that matches `element`, or the control that its click bubbles to.
   * @param {Element} element
   */
  findSkipRule(element) {
    if (!this.#skipRules.length) return null;
    const control = element.closest(CONTROLS) ?? element;
    const url = (this.level.urlFromOnclick && findOnclickUrl(control)) || getTargetUrl(element);
    const rewrittenUrl = url && (rewriteUrl(url, this.#visit.config.rewrites) ?? url);
    return this.matchSkipRule(element, rewrittenUrl) ?? this.matchSkipRule(control, null);
  }

  /** @param {Element} element @param {string | null} url */
  matchSkipRule(element, url) {
    return this.#matchRules(this.#skipRules, element, url);
  }

  /** @param {Element} element @param {string | null} url */
  matchFollowRule(element, url) {
    return this.#matchRules(this.#followRules, element, url);
  }

  /** The elements to follow, in order. */
  findMatches() {
    const { config, linkFilter, window } = this.#visit;
    /** @type {Map<Element, string | null>} The position rule that selects each, if any. */
    const candidates = new Native.Map();
    for (const rule of this.positionRules) {
      for (const element of this.findLinksAt(rule.pattern)) {
        this.matchedRuleNames.add(rule.name);
        if (!candidates.has(element)) candidates.set(element, rule.name);
      }
    }
    const needsAllLinks = this.#followRules.length > 0 || config.reportsLinkDecisions;
    const links = needsAllLinks ? window.document.querySelectorAll(this.#linkSelector) : [];
    for (const element of [...links, ...this.#findControlsByText()]) {
      if (!candidates.has(element)) candidates.set(element, null);
    }

    /** @type {RuleMatch[]} */
    const matches = [];
    candidates.forEach((positionRule, element) => {
      const url = this.#getTransformedUrl(element);
      const link = { type: "FoundLink", url: url ?? getHref(element) ?? "", element };
      if (url === undefined)
        return linkFilter.rejectLink(link, SkipReason.DROPPED_BY_URL_TRANSFORMATION);
      const followRule = this.matchFollowRule(element, url);
      const rule = positionRule ?? followRule;
      if (rule) matches.push({ element, url, rule });
      else if (!config.clickableElementsSelector)
        linkFilter.rejectLink(link, SkipReason.NO_MATCHING_RULE);
    });
    return matches;
  }

  /** The matches that a user could click. Links to other pages go first: they keep the state. */
  findClickTargets() {
    const { config, window } = this.#visit;
    const isLink = (/** @type {RuleMatch} */ { element }) =>
      isOtherPage(getHref(element), window.location.href, config);
    const matches = this.findMatches();
    const controls = matches.filter((match) => !isLink(match) && isClickable(match.element));
    return [...matches.filter(isLink), ...controls];
  }

  /** Add a match's URL to the visit's links, without clicking. @param {RuleMatch} match */
  addLink({ element, url, rule }) {
    const { label } = this.#visit.parameters;
    this.#visit.addLink({ type: "FoundLink", url: url ?? "", element, selectedBy: rule, label });
  }

  /** A position selects a link, or an element inside or around one. @param {string} position */
  findLinksAt(position) {
    const { simulateClick } = this.level;
    const selector = simulateClick ? `${LINKS}, ${CONTROLS}, ${INPUT_BUTTONS}` : this.#linkSelector;
    return queryElements(position, this.#visit.window.document).flatMap((element) => {
      const links = element.matches(selector) ? [element] : [...element.querySelectorAll(selector)];
      if (links.length) return links;
      const ancestor = simulateClick
        ? (element.closest("a, button") ?? element)
        : element.closest(selector);
      return ancestor ? [ancestor] : [];
    });
  }

  /**
   * With event delegation any element can be a control, so `followText` selects the innermost
   * element with that text. A click on one that has no handler changes nothing.
   */
  #findControlsByText() {
    const textRules = this.#followRules.filter(({ key }) => key === "followText");
    if (!this.level.simulateClick || !textRules.length) return [];
    const elements = this.#visit.window.document.querySelectorAll(
      "body *:not(script, style, option)",
    );
    const matching = [...elements].filter(
      (element) =>
        (element.textContent ?? "").length <= MAX_CONTROL_TEXT_LENGTH &&
        (element.matches(`${CONTROLS}, ${INPUT_BUTTONS}`) || !element.closest("a, button")) &&
        (element.localName !== "input" || element.matches(INPUT_BUTTONS)) &&
        textRules.some((rule) => this.#testRule(rule, element, null)),
    );
    return matching.filter(
      (element, index) =>
        !element.contains(matching[index + 1] ?? null) && !element.querySelector(CONTROLS),
    );
  }

  /**
   * Returns null if there is no URL, and undefined if urlTransformation drops it.
   * @param {Element} element
   */
  #getTransformedUrl(element) {
    const { urlFromOnclick, urlTransformation } = this.level;
    const url = (urlFromOnclick && findOnclickUrl(element)) || getHref(element);
    if (!url || !urlTransformation) return url;
    try {
      const transformed = compileFunction(urlTransformation, this.#visit.scope)(url, element);
      return transformed ? resolveUrl(`${transformed}`, element.baseURI) : undefined;
    } catch (error) {
      this.#visit.linkFilter.recordFunctionError(`urlTransformation failed: ${formatError(error)}`);
      return url;
    }
  }

  /**
   * Record every rule that matches, and return the name of the first.
   * @param {Rule[]} rules @param {Element} element @param {string | null} url
   * @returns {string | null}
   */
  #matchRules(rules, element, url) {
    const matching = rules.filter((rule) => this.#testRule(rule, element, url));
    for (const rule of matching) this.matchedRuleNames.add(rule.name);
    return matching[0]?.name ?? null;
  }

  /** @param {Rule} rule @param {Element} element @param {string | null} url */
  #testRule({ key, pattern }, element, url) {
    if (key.endsWith("Text")) return compileRegex(pattern, "is").test(getLinkText(element));
    if (!url) return false;
    if (key.endsWith("Url"))
      return [url, decodeUrl(url)].some((text) => compileRegex(pattern, "is").test(text));
    this.#pageSite ??= getSite(this.#visit.window.location.href);
    return isHttpUrl(url) && (getSite(url) === this.#pageSite) === (key === "followInternal");
  }
}

/** @param {string} url */
function getSite(url) {
  return Native.URL.parse(url)?.hostname.replace(/^www\./, "");
}

/** Percent-decode `url`, unless it is malformed. @param {string} url */
function decodeUrl(url) {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}
