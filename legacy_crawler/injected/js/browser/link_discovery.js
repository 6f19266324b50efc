/** Finds a rendered page's links by clicking, while Python keeps the page read-only. */

/** @import { AnyRecord, Candidate, Config, Instrumentation } from "../types.js" */
/** @import { Visit } from "../visit.js" */
/** @import { ClickSamples } from "./click_samples.js" */
import { Native } from "../core/natives.js";
import { sleep } from "../core/waiting.js";
import { getEnclosingHref, getHref } from "../links/elements.js";
import { isAllowedClickRequest } from "../links/urls.js";
import { clickElement } from "./dom_natives.js";

const MAX_CLICK_TIMEOUT_MS = 3000;
const MAX_COLLECTION_ATTEMPTS = 3;

/** The time that all of a page's clicks together have to navigate. @param {Config} config */
export function getClickTimeoutMs(config) {
  return Math.min(MAX_CLICK_TIMEOUT_MS, config.resourceTimeoutMs);
}

/** @param {AnyRecord} recipient A socket, worker or message port. @param {Config} config */
function isBlockedSocket(recipient, config) {
  const origin = /^wss?:\/\/[^/]+\//.exec(recipient.url ?? "")?.[0];
  return !!origin && !isAllowedClickRequest(origin, config);
}

/** Clicks the elements of clickableElementsSelector. */
export class LinkDiscovery {
  /** @type {Map<string, Element>} The links among or around the elements, by URL. */
  #links = new Native.Map();
  #hasClicked = false;

  /**
   * @param {Visit} visit @param {Instrumentation} instrumentation
   * @param {() => Element[]} collectElements
   * @param {ClickSamples | null} samples Given if the document should stay writable.
   */
  constructor(visit, { activity, listeners, navigation }, collectElements, samples = null) {
    this.visit = visit;
    this.activity = activity;
    this.listeners = listeners;
    this.navigation = navigation;
    this.collectElements = collectElements;
    this.samples = samples;
  }

  async discoverLinks() {
    let elements = this.collectElements();
    if (!elements.length) return;
    // Read-only mode costs an extra navigation, and a page that is only read gets no click.
    const mayWriteOnUnload = !this.samples && this.listeners.hasUnloadListener();
    if (mayWriteOnUnload || elements.some((element) => this.#needsClick(element))) {
      elements = await this.#enterReadOnlyMode(elements);
    }
    await this.#clickElements(elements);
  }

  /** @param {Element} element */
  #needsClick(element) {
    return (
      this.#predictNavigation(element, getHref(element)) === undefined &&
      !this.visit.findSkipRule(element)
    );
  }

  /**
   * The type of the navigation to `href` that a click would cause, "" if it would cause none, or
   * undefined if only a click can tell.
   * @param {Element} element @param {string | null} href
   */
  #predictNavigation(element, href) {
    const isPlainLink =
      element.localName === "a" &&
      href?.startsWith("http") &&
      !element.hasAttribute("target") &&
      !this.listeners.hasClickListener(element);
    return isPlainLink ? "LinkClicked" : this.samples?.getNavigationType(element);
  }

  /** @param {Element[]} elements @returns {Promise<Element[]>} The elements to click. */
  async #enterReadOnlyMode(elements) {
    this.visit.linkFilter.isReadOnly = true;
    this.activity.isMessageDiscarded = (recipient) => isBlockedSocket(recipient, this.visit.config);
    for (let attempt = 1; ; attempt++) {
      await this.#blockLinkUrls(elements);
      // The page may have rendered again during the call.
      const isCurrent = elements.every((element) => element.isConnected);
      if (isCurrent || attempt === MAX_COLLECTION_ATTEMPTS) return elements;
      elements = this.collectElements();
    }
  }

  /** Have Python block writes, and the current URLs of these links. @param {Element[]} elements */
  #blockLinkUrls(elements) {
    const linkUrls = [];
    for (const element of elements) {
      const url = this.#getUnblockedUrl(element);
      if (!url) continue;
      this.#links.set(url, element);
      linkUrls.push(url);
    }
    return this.visit.channel.sendCall({ kind: "enterReadOnly", linkUrls });
  }

  /** @param {Element} element */
  #getUnblockedUrl(element) {
    const url = getEnclosingHref(element);
    return url?.startsWith("http") && !this.#links.has(url) ? url : null;
  }

  /** @param {Element[]} elements */
  async #clickElements(elements) {
    const { visit, activity, navigation } = this;
    /** @type {Element | null} */
    let element = null;
    navigation.onCandidate = (candidate) => this.#addNavigation({ ...candidate, element });
    navigation.allowsSameDocument = false;
    activity.beginAction();
    for (const next of elements) {
      // An earlier click may have changed this link's href.
      if (this.#hasClicked && this.#getUnblockedUrl(next)) {
        element = null;
        await this.#blockLinkUrls(elements);
      }
      element = next;
      if (visit.rejectIfSkipped(element)) continue;
      const href = getHref(element);
      const type = this.#predictNavigation(element, href);
      if (type && href) visit.addLink({ type, url: href, element });
      else if (type === undefined && visit.linkFilter.isReadOnly) {
        this.#hasClicked = true;
        this.samples?.addSample(element);
        clickElement(element);
        await null;
      }
      if (href) visit.addLink({ type: "FoundLink", url: href, element });
    }
    element = null;
    // A form whose submit event was not intercepted navigates one task later.
    if (elements.some((clicked) => "form" in clicked)) await sleep(0);
    await activity.waitUntilIdle(getClickTimeoutMs(visit.config));
    if (this.#hasClicked) await this.#addBlockedLinks();
    navigation.allowsSameDocument = true;
  }

  /** A router's request for a link's own URL is that link's navigation. */
  async #addBlockedLinks() {
    for (const url of await this.visit.channel.sendCall({ kind: "getBlockedLinks" })) {
      const element = this.#links.get(url);
      this.#addNavigation({ type: "LinkClicked", url, element, supersedesFoundLink: true });
    }
  }

  /** @param {Candidate} candidate */
  #addNavigation(candidate) {
    this.visit.addLink(candidate);
    const element = candidate.element ?? this.#links.get(candidate.url);
    this.samples?.recordNavigation(
      candidate,
      element,
      this.visit.linkFilter.isRejected(candidate.url),
    );
  }
}
