/** A top-level document that the browser has loaded. Each of its page states is one visit. */

/** @import { CallResponse, Config, Instrumentation, VisitParameters } from "../types.js" */
/** @import { SimulationResult } from "./click_simulation.js" */
import { toJson } from "../core/json.js";
import { Native, parseJson } from "../core/natives.js";
import { nativeClearTimeout, nativeSetTimeout } from "../core/timers.js";
import { formatError } from "../core/user_code.js";
import { sleep, waitWhile } from "../core/waiting.js";
import { Visit } from "../visit.js";
import { ActivityTracker } from "./activity.js";
import { ClickSimulation, replayClicks } from "./click_simulation.js";
import { FunctionRequests } from "./function_requests.js";
import { getClickTimeoutMs, LinkDiscovery } from "./link_discovery.js";
import { ListenerTracker } from "./listeners.js";
import { NavigationShim } from "./navigation_shim.js";
import { PageStates } from "./page_states.js";
import { ResourceTracker } from "./resource_tracker.js";
import { scrollPage } from "./scrolling.js";
import { observeTaskErrors } from "./uncaught_errors.js";

// How long the requests of a loaded page may take to add the elements that its rules select.
const LATE_CONTENT_TIMEOUT_MS = 10_000;
const MAX_RESOURCE_TIMINGS = 10_000;

export class BrowserPage {
  #config;
  /** @type {Instrumentation} */
  #instrumentation;
  /** @type {Visit | undefined} */
  #currentVisit;
  /** @type {PageStates | undefined} */
  #states;
  #resources = new ResourceTracker();

  /** @param {Config} config */
  constructor(config) {
    const functionRequests = new FunctionRequests();
    this.#config = config;
    this.#instrumentation = {
      functionRequests,
      activity: new ActivityTracker(functionRequests),
      listeners: new ListenerTracker(),
      navigation: new NavigationShim(functionRequests),
    };
  }

  get #visit() {
    if (!this.#currentVisit) throw new Error("the document was replaced during the visit");
    return this.#currentVisit;
  }

  /** Call it before the page's scripts run. */
  installShims() {
    const { activity, functionRequests, listeners, navigation } = this.#instrumentation;
    observeTaskErrors((error) => this.#currentVisit?.reportUncaughtError(error));
    navigation.install();
    listeners.install();
    performance.setResourceTimingBufferSize(MAX_RESOURCE_TIMINGS);
    this.#resources.install();
    // Before the page can save its own reference to `fetch`.
    activity.wrapRequests();
    if (this.#config.clickableElementsSelector) functionRequests.wrapSendBeacon();
    if (this.#config.tracksActivityFromStart) activity.install();
  }

  /**
   * Replay the click path and scroll, before the page function runs.
   * @param {VisitParameters} parameters @returns {Promise<string>} An error message, or "".
   */
  async preparePageState(parameters) {
    if (this.#shouldReload(parameters)) return "";
    const config = this.#config;
    const { activity, navigation } = this.#instrumentation;
    const visit = new Visit(config, parameters, window);
    const { rules } = visit;
    const needsClicks = rules?.level.simulateClick || parameters.replay.length > 0;
    if (!this.#states && (needsClicks || rules?.level.simulateScroll)) {
      const isLoadingTargets = () =>
        activity.pendingRequestCount > 0 && rules?.findClickTargets().length === 0;
      await activity.waitUntilIdle(getClickTimeoutMs(config));
      await waitWhile(isLoadingTargets, LATE_CONTENT_TIMEOUT_MS);
    }
    // A click path that link discovery moved to a new document needs the function's side effects.
    const replaysFunction = !this.#states && parameters.clickSamples !== null;
    const onBeforeClick = (/** @type {number} */ stepIndex) =>
      replaysFunction && this.#replayPageFunction(parameters, stepIndex);
    if (!this.#states && needsClicks) {
      this.#states = new PageStates(activity, config.resourceTimeoutMs);
      navigation.isClicking = true;
      const isReplayed = await replayClicks(
        visit,
        this.#instrumentation,
        this.#states,
        parameters.replay,
        onBeforeClick,
      );
      navigation.isClicking = false;
      if (!isReplayed)
        return "The page has changed, and the clicks that led here cannot be repeated";
      // The navigations of the earlier states are already enqueued.
      if (parameters.replay.length) navigation.bufferedCandidates.length = 0;
    }
    await scrollPage(rules?.level, config, activity);
    if (parameters.firstClickIndex) await onBeforeClick(parameters.replay.length);
    return "";
  }

  /** Start the page function, and return the first events. @param {VisitParameters} parameters */
  startVisit(parameters) {
    const { functionRequests, navigation } = this.#instrumentation;
    const visit = (this.#currentVisit = new Visit(this.#config, parameters, window));
    if (this.#shouldReload(parameters)) return toJson([{ kind: "reload" }]);
    visit.listFailedScripts = () => this.#resources.listFailedScripts();
    visit.listFailedResources = () =>
      this.#resources.listFailedResources(functionRequests.hasWritten);
    navigation.onCandidate = (candidate) => visit.addLink(candidate);
    for (const candidate of navigation.bufferedCandidates.splice(0)) visit.addLink(candidate);
    functionRequests.trackUntilResult(visit);
    if (parameters.firstClickIndex) visit.reportResult(null);
    else visit.runPageFunction();
    return this.pollEvents();
  }

  pollEvents() {
    return this.#visit.channel.pollEvents();
  }

  /** @param {CallResponse} response */
  settleCall(response) {
    this.#visit.channel.settleCall(response);
  }

  /** @param {string[]} abortedUrls Navigations that only the network interceptor caught. */
  startLinkDiscovery(abortedUrls) {
    const visit = this.#visit;
    for (const url of abortedUrls) visit.addLink({ type: "Other", url });
    this.#discoverLinks(visit).then(
      (result) => this.#endVisit(visit, result),
      (error) => this.abortStep(`Clicking failed: ${formatError(error)}`),
    );
    return this.pollEvents();
  }

  /** End the page function or link discovery, whichever is running. @param {string} error */
  abortStep(error) {
    const visit = this.#visit;
    if (!visit.hasResult) return visit.reportTimeout(error);
    visit.linkFilter.errors.add(error);
    this.#endVisit(visit, {});
  }

  /**
   * Wait until the page's scripts have no pending request.
   * @param {number} timeoutMs @returns {Promise<string>} The loaded URLs, separated by spaces.
   */
  async waitForRequests(timeoutMs) {
    await waitWhile(() => this.#instrumentation.activity.pendingRequestCount > 0, timeoutMs);
    await sleep(0);
    return this.#resources.listLoadedUrls().join(" ");
  }

  drainTimedOutUrls() {
    return this.#instrumentation.activity.drainTimedOutUrls(this.#config.resourceTimeoutMs);
  }

  /** @param {VisitParameters} parameters */
  #shouldReload({ mayReload }) {
    return mayReload && this.#instrumentation.navigation.isReloadRequested;
  }

  /**
   * Run the page function as it ran in one state of the click path, and discard its events.
   * @param {VisitParameters} parameters @param {number} stepIndex
   */
  #replayPageFunction(parameters, stepIndex) {
    const current = parseJson(parameters.request);
    const depth = current.depth - parameters.replay.length + stepIndex;
    const request = toJson({ ...current, depth, label: parameters.chainLabels[stepIndex] });
    const visit = new Visit(this.#config, { ...parameters, request }, window);
    return new Native.Promise((resolve) => {
      visit.onResult = () => resolve(null);
      visit.runPageFunction();
    });
  }

  /** @param {Visit} visit @returns {Promise<SimulationResult>} */
  async #discoverLinks(visit) {
    const instrumentation = this.#instrumentation;
    visit.addRefreshLink();
    const surveyLinks = () =>
      visit.surveyLinks(
        instrumentation.activity.pendingRequestCount,
        this.#resources.findErrorStatus(),
      );
    if (!visit.mayFollowLinks) {
      surveyLinks();
      return {};
    }
    const collectElements = () =>
      visit.parameters.firstClickIndex ? [] : visit.findClickableElements();
    if (this.#config.clickableElementsSelector) {
      await instrumentation.functionRequests.waitForPendingRequests(
        getClickTimeoutMs(this.#config),
      );
    }
    surveyLinks();
    const rules = visit.followRules;
    visit.rules?.enableSkipRules();
    instrumentation.navigation.beginClicking();
    if (rules?.level.simulateClick && this.#states) {
      return new ClickSimulation(visit, instrumentation, rules, this.#states).discoverLinks(
        collectElements,
      );
    }
    rules?.findMatches().forEach((match) => rules.addLink(match));
    await new LinkDiscovery(visit, instrumentation, collectElements).discoverLinks();
    return {};
  }

  /** @param {Visit} visit @param {SimulationResult} result */
  #endVisit(visit, result) {
    const { navigation } = this.#instrumentation;
    visit.endVisit(result);
    navigation.isClicking = false;
    navigation.onCandidate = (candidate) =>
      result.pageStateKey && navigation.bufferedCandidates.push(candidate);
    if (result.pageStateKey) return;
    // The document stays open until the tab's next visit, and should use no CPU until then.
    for (let id = nativeSetTimeout(() => {}); id > 0; id--) nativeClearTimeout(id);
  }
}
