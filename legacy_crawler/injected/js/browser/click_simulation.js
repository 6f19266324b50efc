/** simulateClick: clicks a level's targets, and reports the pages and page states that result. */

/** @import { Candidate, ClickStep, Config, Instrumentation, RuleMatch } from "../types.js" */
/** @import { Visit } from "../visit.js" */
/** @import { PageStates } from "./page_states.js" */
import { Native, parseJson } from "../core/natives.js";
import { getMonotonicTime } from "../core/timers.js";
import { waitWhile } from "../core/waiting.js";
import { LevelRules } from "../links/level_rules.js";
import { SkipReason } from "../links/skip_reason.js";
import { isHttpUrl, isOtherPage } from "../links/urls.js";
import { ClickSamples } from "./click_samples.js";
import { LinkDiscovery } from "./link_discovery.js";
import { scrollPage } from "./scrolling.js";

// To restore a state that is further ahead than this, the page is loaded again.
const MAX_RESTORE_CLICKS = 3;

/**
 * @typedef {object} SimulationResult Fields of the `links` event.
 * @property {number} [nextClickIndex] Where another visit continues; 0 if no target is left.
 * @property {string} [pageStateKey] The uniqueKey of the page state that the tab now shows.
 * @property {Record<string, string>} [clickSamples]
 */

/** A click index is 1-based, and 0 means none. */
export class ClickSimulation {
  /** @type {RuleMatch[]} */
  #targets = [];

  /**
   * @param {Visit} visit @param {Instrumentation} instrumentation
   * @param {LevelRules} rules @param {PageStates} states
   */
  constructor(visit, instrumentation, rules, states) {
    this.visit = visit;
    this.instrumentation = instrumentation;
    this.rules = rules;
    this.states = states;
    this.request = parseJson(visit.parameters.request);
  }

  /**
   * Run link discovery on the clickable elements that are no targets, then click the targets.
   * @param {() => Element[]} collectClickableElements @returns {Promise<SimulationResult>}
   */
  async discoverLinks(collectClickableElements) {
    const { visit } = this;
    const collectElements = () => {
      const elements = collectClickableElements();
      if (elements.length) this.#targets = this.rules.findClickTargets();
      const targetElements = new Native.Set(this.#targets.map(({ element }) => element));
      return elements.filter((element) => !targetElements.has(element));
    };
    const samples = new ClickSamples(visit.parameters.clickSamples ?? {}, visit.config);
    await new LinkDiscovery(visit, this.instrumentation, collectElements, samples).discoverLinks();
    if (!visit.linkFilter.isReadOnly) return this.#clickTargets();
    // Simulated clicks may write, so they need a new copy of the page.
    return { nextClickIndex: this.#getNextIndex(0), clickSamples: samples.exportTypes() };
  }

  /**
   * Click each target until one changes the page state. That state becomes a request, and the
   * remaining targets are left for a new copy of this page.
   * @returns {Promise<SimulationResult>}
   */
  async #clickTargets() {
    const { visit, rules, states } = this;
    const { firstClickIndex, clickTimeLimitMs, isBreadthFirst } = visit.parameters;
    const deadline = getMonotonicTime() + clickTimeLimitMs;
    this.#targets = await waitForClickTargets(rules, firstClickIndex, visit.config);
    // Descending now would find this state's siblings at too high a level.
    if (isBreadthFirst && states.hasPendingSiblings && !firstClickIndex) {
      return { nextClickIndex: this.#getNextIndex(0) };
    }
    states.captureContent();
    for (
      let clickIndex = firstClickIndex || 1;
      clickIndex;
      clickIndex = this.#getNextIndex(clickIndex)
    ) {
      const target = this.#targets[clickIndex - 1];
      if (!target) break;
      if (this.#rejectIfSkipped(target)) continue;
      const result = await this.#clickTarget(target, clickIndex);
      if (result) return result;
      if (getMonotonicTime() > deadline) return { nextClickIndex: this.#getNextIndex(clickIndex) };
      if (!this.#targets[clickIndex]?.element.isConnected) this.#targets = rules.findClickTargets();
    }
    return {};
  }

  /** @param {number} clickIndex */
  #getNextIndex(clickIndex) {
    return clickIndex < this.#targets.length ? clickIndex + 1 : 0;
  }

  /** @param {RuleMatch} target */
  #rejectIfSkipped({ element, url }) {
    const rule = this.rules.matchSkipRule(element, url);
    const link = { type: "LinkClicked", url: url ?? this.request.url, element };
    if (rule) this.visit.linkFilter.rejectLink(link, SkipReason.SKIP_RULE, rule);
    return rule !== null;
  }

  /**
   * @param {RuleMatch} target @param {number} clickIndex
   * @returns {Promise<SimulationResult | null>} Null if the page state is unchanged.
   */
  async #clickTarget({ element, rule }, clickIndex) {
    const { visit, states, request } = this;
    const { config, parameters } = visit;
    const { navigation } = this.instrumentation;
    const source = { element, selectedBy: rule, label: parameters.label };
    const pageUrl = location.href;
    const previousContent = states.latestContent;
    const pagerMarkup = getDuplicatePagerMarkup(this.#targets.slice(clickIndex - 1));
    /** @type {Candidate[]} */
    const navigations = [];
    navigation.onCandidate = (candidate) => {
      if (!isSamePage(candidate, pageUrl, config)) navigations.push(candidate);
    };
    const hasChanged = await states.clickAndWait(element, () => navigations.length > 0);
    navigation.onCandidate = () => {};

    const isNewState =
      hasChanged && navigations.every((candidate) => isQueryUpdate(candidate, pageUrl, config));
    if (!isNewState) {
      for (const candidate of navigations) visit.addLink({ ...candidate, ...source });
      const isUnchanged = !hasChanged && !isOtherPage(location.href, pageUrl, config);
      return isUnchanged ? null : { nextClickIndex: this.#getNextIndex(clickIndex) };
    }
    const fromHash = states.hashContent(previousContent);
    const stateHash = states.hashContent();
    const pathIndex = states.clickPath.findIndex((click) => click.fromHash === stateHash);
    if (pathIndex >= 0) {
      const isRestored =
        this.#getNextIndex(clickIndex) && (await this.#restoreState(pathIndex, fromHash));
      return isRestored ? null : { nextClickIndex: this.#getNextIndex(clickIndex) };
    }
    states.clickPath.push({
      fromHash,
      step: [/** @type {number} */ (parameters.level), clickIndex],
    });
    const uniqueKey = `${request.uniqueKey.replace(/#state-\w{16}$/, "")}#state-${stateHash}`;
    const link = { type: "LinkClicked", url: request.url, uniqueKey, clickIndex, ...source };
    const nextClickIndex = this.#isDuplicatePager(clickIndex, pagerMarkup)
      ? 0
      : this.#getNextIndex(clickIndex);
    states.hasPendingSiblings = nextClickIndex > 0;
    return { nextClickIndex, pageStateKey: stateHash ? visit.addLink(link)?.uniqueKey : undefined };
  }

  /**
   * After a click such as "Previous", replay the rest of the click path.
   * @param {number} pathIndex Of the current state. @param {string} expectedHash
   */
  async #restoreState(pathIndex, expectedHash) {
    const { visit, instrumentation, states } = this;
    if (states.clickPath.length - pathIndex > MAX_RESTORE_CLICKS) return false;
    const steps = states.clickPath.splice(pathIndex).map(({ step }) => step);
    if (!(await replayClicks(visit, instrumentation, states, steps))) return false;
    await scrollPage(this.rules.level, visit.config, instrumentation.activity);
    states.captureContent();
    this.#targets = this.rules.findClickTargets();
    return states.hashContent() === expectedHash;
  }

  /**
   * Pagers above and below a list are duplicates if their markup was equal and changed equally.
   * @param {number} clickIndex @param {string | null} previousMarkup
   */
  #isDuplicatePager(clickIndex, previousMarkup) {
    if (!previousMarkup) return false;
    const markup = getDuplicatePagerMarkup(
      this.rules.findClickTargets().slice(clickIndex - 1 - this.#targets.length),
    );
    return markup !== null && markup !== previousMarkup;
  }
}

/** The markup of the parents of exactly two targets, if it is equal. @param {RuleMatch[]} targets */
function getDuplicatePagerMarkup(targets) {
  if (targets.length !== 2) return null;
  const [first, second] = targets.map(({ element }) => element);
  const markups = [first, second].map((element) => element.parentElement?.innerHTML);
  const areEqual = first.parentElement !== second.parentElement && markups[0] === markups[1];
  return areEqual && first.isEqualNode(second) ? `${markups[0]}` : null;
}

/** @param {Candidate} candidate @param {string} pageUrl @param {Config} config */
function isSamePage({ method, url }, pageUrl, config) {
  return !method && isHttpUrl(url) && !isOtherPage(url, pageUrl, config);
}

/**
 * A pager may write its position to the query through the History API, which the server ignores.
 * @param {Candidate} candidate @param {string} pageUrl @param {Config} config
 */
function isQueryUpdate({ type, url }, pageUrl, { considerUrlFragment }) {
  const [from, to] = [pageUrl, url].map((text) => Native.URL.parse(text));
  const isNewFragment = considerUrlFragment && from?.hash !== to?.hash;
  return type === "OnUrlChanged" && from?.pathname === to?.pathname && !isNewFragment;
}

/** @param {LevelRules} rules @param {number} minCount @param {Config} config */
async function waitForClickTargets(rules, minCount, config) {
  /** @type {RuleMatch[]} */
  let targets = [];
  await waitWhile(
    () => (targets = rules.findClickTargets()).length < minCount,
    config.resourceTimeoutMs / 2,
  );
  return targets;
}

/**
 * Replay a click path. Returns whether each click changed the page state again.
 * @param {Visit} visit @param {Instrumentation} instrumentation @param {PageStates} states
 * @param {ClickStep[]} steps @param {(stepIndex: number) => unknown} [onBeforeClick]
 */
export async function replayClicks(visit, { activity }, states, steps, onBeforeClick) {
  const { config } = visit;
  for (const [stepIndex, step] of steps.entries()) {
    const [levelIndex, clickIndex] = step;
    const level = config.levels[levelIndex];
    await scrollPage(level, config, activity);
    await onBeforeClick?.(stepIndex);
    const targets = await waitForClickTargets(new LevelRules(level, visit), clickIndex, config);
    if (targets.length < clickIndex) return false;
    states.captureContent();
    states.clickPath.push({ fromHash: states.hashContent(), step });
    if (!(await states.clickAndWait(targets[clickIndex - 1].element))) return false;
  }
  return true;
}
