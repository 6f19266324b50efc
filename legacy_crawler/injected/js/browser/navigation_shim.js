/** Intercepts each navigation that the page starts: cancels it, and reports it as a candidate. */

/** @import { AnyRecord, Candidate } from "../types.js" */
/** @import { FunctionRequests } from "./function_requests.js" */
import { apply, defineProperty, globalEval } from "../core/natives.js";
import { wrapMethod } from "../core/patching.js";
import { findFrame, getHref, LINKS, parseTarget } from "../links/elements.js";
import {
  buildFormCandidate,
  getFormAttribute,
  getFormMethod,
  SUBMIT_TYPES,
} from "../links/forms.js";
import { resolveUrl, stripFragment } from "../links/urls.js";
import { Dom } from "./dom_natives.js";

const JAVASCRIPT_URL = /^javascript:/i;

export class NavigationShim {
  /** @type {(candidate: Candidate) => void} */
  onCandidate = (candidate) => void this.bufferedCandidates.push(candidate);
  /** @type {Candidate[]} Navigations from while no visit was in progress. */
  bufferedCandidates = [];
  /** History and fragment changes take effect, except during link discovery. */
  allowsSameDocument = true;
  isClicking = false;
  isReloadRequested = false;
  #functionRequests;

  /** @param {FunctionRequests} functionRequests */
  constructor(functionRequests) {
    this.#functionRequests = functionRequests;
  }

  install() {
    window.navigation?.addEventListener("navigate", (event) => this.#onNavigate(event, true));
    this.#addListeners();
    wrapMethod(window, "open", (_open, _receiver, [initialUrl, target]) => {
      const navigate = (/** @type {unknown} */ reference) => {
        const url = reference ? resolveUrl(`${reference}`, document.baseURI) : "";
        if (url)
          this.onCandidate({ type: "Other", url, isMainFrame: !findFrame(target, document) });
      };
      navigate(initialUrl);
      return createPopupShim(navigate);
    });
    wrapMethod(HTMLFormElement.prototype, "submit", (submit, form) => {
      if (!this.#interceptForm(form, null)) apply(submit, form, []);
    });
    // The tab's history holds other pages of the crawl.
    for (const name of ["back", "forward", "go"]) wrapMethod(History.prototype, name, () => {});
  }

  /** @param {MouseEvent & SubmitEvent} event */
  handleEvent(event) {
    if (event.type === "click") this.#onClick(event);
    else this.#onSubmit(event);
  }

  /** From now on, intercept the navigations of frames too. */
  beginClicking() {
    if (this.isClicking) return;
    this.isClicking = true;
    this.#addListeners();
    for (const frame of document.querySelectorAll("iframe, frame")) {
      const frameWindow = /** @type {HTMLIFrameElement} */ (frame).contentDocument?.defaultView;
      frameWindow?.navigation?.addEventListener("navigate", (event) =>
        this.#onNavigate(event, false),
      );
      defineProperty(frame, "src", {
        configurable: true,
        get: () => resolveUrl(frame.getAttribute("src") ?? "", document.baseURI),
        set: (reference) => {
          if (!this.isClicking) return frame.setAttribute("src", reference);
          const url = resolveUrl(reference, document.baseURI);
          this.onCandidate({ type: "Other", url, isMainFrame: false });
        },
      });
    }
  }

  /** Idempotent. It is repeated because `document.open()` removes the listeners. */
  #addListeners() {
    apply(Dom.addEventListener, window, ["click", this, true]);
    apply(Dom.addEventListener, window, ["submit", this, true]);
  }

  /** @param {NavigateEvent} event @param {boolean} isMainFrame */
  #onNavigate(event, isMainFrame) {
    if (!isMainFrame && !this.isClicking) return;
    const { url, sameDocument } = event.destination;
    if (!(sameDocument && this.allowsSameDocument)) event.preventDefault();
    if (isMainFrame && !sameDocument && isDocumentUrl(url)) this.isReloadRequested = true;
    const source = /** @type {any} */ (event.sourceElement);
    const form = source?.localName === "form" ? source : source?.form;
    if (form) {
      const submitter = source === form ? null : source;
      return this.onCandidate({ ...buildFormCandidate(form, submitter, url), isMainFrame });
    }
    const isLinkClick = event.sourceElement?.matches(LINKS);
    const isHistoryChange = sameDocument && !event.hashChange;
    const type = isLinkClick ? "LinkClicked" : isHistoryChange ? "OnUrlChanged" : "Other";
    this.onCandidate({ type, url, isMainFrame });
  }

  /**
   * Starting a link's navigation costs far more than the click, and a link with a target fires no
   * `navigate` event. So the click is cancelled here, after the page's listeners.
   * @param {MouseEvent} event
   */
  #onClick(event) {
    const clicked = /** @type {Element | undefined} */ (event.composedPath()[0]);
    const link = clicked?.closest?.(LINKS);
    // PhantomJS did not validate forms.
    const button = /** @type {AnyRecord | undefined} */ (
      !link && clicked?.closest?.("button, input")
    );
    if (button?.form && SUBMIT_TYPES.test(button.type)) button.formNoValidate = true;
    const target = link && parseTarget(link.getAttribute("target"));
    if (!link || !(this.isClicking || target || JAVASCRIPT_URL.test(getHref(link) ?? ""))) return;
    replaceDefaultAction(event, !!target, () => {
      const url = getHref(link) ?? "";
      const frame = findFrame(target, document);
      const isSameDocument = !target && url.includes("#") && isDocumentUrl(url);
      if ((frame && !this.isClicking) || (isSameDocument && this.allowsSameDocument)) return;
      event.preventDefault();
      if (JAVASCRIPT_URL.test(url)) runJavascriptUrl(url);
      else this.onCandidate({ type: "LinkClicked", url, isMainFrame: !frame });
    });
  }

  /** @param {SubmitEvent} event */
  #onSubmit(event) {
    if (!event.isTrusted) return;
    replaceDefaultAction(event, true, () => {
      const form = /** @type {HTMLFormElement} */ (event.target);
      if (this.#interceptForm(form, event.submitter)) event.preventDefault();
    });
  }

  /**
   * Returns false if the browser should submit the form.
   * @param {HTMLFormElement} form @param {HTMLElement | null} submitter
   */
  #interceptForm(form, submitter) {
    if (getFormMethod(form, submitter) === "dialog") return false;
    const frame = findFrame(parseTarget(getFormAttribute(form, submitter, "target")), document);
    if (frame && !this.isClicking) {
      frame.addEventListener("load", this.#functionRequests.trackRequest("POST"), { once: true });
      return false;
    }
    const action = getFormAttribute(form, submitter, "action");
    if (JAVASCRIPT_URL.test(action)) runJavascriptUrl(action);
    else
      this.onCandidate({
        ...buildFormCandidate(form, submitter, location.href),
        isMainFrame: !frame,
      });
    return true;
  }
}

/** @param {string} url */
function isDocumentUrl(url) {
  return stripFragment(url) === stripFragment(location.href);
}

/**
 * Run `action` after the page's listeners, unless they cancel `event`.
 * @param {Event} event @param {boolean} survivesStopPropagation @param {() => void} action
 */
function replaceDefaultAction(event, survivesStopPropagation, action) {
  const targets = survivesStopPropagation ? event.composedPath() : [window];
  const onEvent = (/** @type {Event} */ current) => {
    if (current !== event || !(event.cancelBubble || event.currentTarget === window)) return;
    for (const target of targets) target.removeEventListener(event.type, onEvent);
    if (!event.defaultPrevented) action();
  };
  for (const target of targets) apply(Dom.addEventListener, target, [event.type, onEvent]);
}

/** The result of `window.open`, which a script can navigate. @param {(url: unknown) => void} navigate */
function createPopupShim(navigate) {
  const locationShim = defineProperty({ assign: navigate, replace: navigate }, "href", {
    set: navigate,
  });
  const popup = { closed: false, focus() {}, blur() {}, close() {} };
  return defineProperty(popup, "location", { get: () => locationShim, set: navigate });
}

/**
 * Run the code synchronously, and do not replace the document with its result.
 * @param {string} url
 */
function runJavascriptUrl(url) {
  const code = url.slice("javascript:".length);
  try {
    globalEval(code.replace(/(?:%[\da-f]{2})+/gi, decodeURIComponent));
  } catch {
    // An exception in the page's code does not fail the visit.
  }
}
