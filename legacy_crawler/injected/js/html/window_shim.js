/** The `window`, `document` and `location` of a page that is parsed but not rendered. */

/** @import { AnyRecord, Candidate, PageSource, PageWindow } from "../types.js" */
import { apply, assign, defineProperty, Native } from "../core/natives.js";
import { getMonotonicTime, nativeClearTimeout, nativeSetTimeout } from "../core/timers.js";
import { defineLazyProperty } from "../core/patching.js";
import { stripFragment } from "../links/urls.js";
import { DocumentUrl, getCanonicalCharset, URL_PART_NAMES } from "./document_url.js";
import { NativeRequest } from "./downloads.js";
import { createXhrClass, PageNetwork } from "./page_network.js";
import { createStorage, getLocalStorage } from "./storage_shim.js";

const FRAME_INTERVAL_MS = 16;
const nativeSetInterval = setInterval.bind(globalThis);

/** @param {PageSource} source */
function parseDocument({ mediaType, text }) {
  if (/[/+]xml$/.test(mediaType)) {
    const type = mediaType === "application/xhtml+xml" ? mediaType : "application/xml";
    return new DOMParser().parseFromString(text, type);
  }
  const isHtml = mediaType === "text/html" || !mediaType;
  const parsed = Document.parseHTMLUnsafe(isHtml ? text : "<pre></pre>");
  if (!isHtml) parsed.body.children[0].textContent = text;
  return parsed;
}

/** @param {DocumentUrl} documentUrl @param {(url: string) => void} navigate */
function createLocation(documentUrl, navigate) {
  const shim = {
    assign: navigate,
    replace: navigate,
    reload() {},
    toString: () => documentUrl.href,
  };
  const parseUrl = () => /** @type {AnyRecord} */ (new Native.URL(documentUrl.href));
  defineProperty(shim, "href", { enumerable: true, get: shim.toString, set: navigate });
  for (const part of URL_PART_NAMES) {
    defineProperty(shim, part, {
      enumerable: true,
      get: () => parseUrl()[part],
      set: (value) => navigate(assign(parseUrl(), { [part]: value }).href),
    });
  }
  return shim;
}

/** Native methods reject a proxy as their receiver. @param {AnyRecord} owner @param {any} key */
function getBoundMember(owner, key) {
  const value = owner[key];
  const isMethod = typeof value === "function" && /^[a-z]/.test(key) && key !== "eval";
  return isMethod ? value.bind(owner) : value;
}

export class WindowShim {
  isClosed = false;
  /** @type {(candidate: Candidate) => void} */
  onCandidate = () => {};
  /** @type {(callback: () => void) => void} */
  runTimerCallback = (callback) => callback();
  /** @type {Set<number>} */
  #timerIds = new Native.Set();

  /** @param {number} visitId @param {PageSource} source */
  constructor(visitId, source) {
    this.source = source;
    this.document = parseDocument(source);
    this.documentUrl = new DocumentUrl(this.document, source.url, source.charset);
    this.network = new PageNetwork(visitId, this.documentUrl, source.cookies);
    /** @type {AnyRecord} Also receives the globals that the task's code sets on this page. */
    const globals = assign(Object.create(null), this.#createTimerFunctions(), {
      document: this.document,
      name: "",
      open: (/** @type {string} */ url) => (url && this.#navigateTo(url), null),
      close() {},
      stop() {},
    });
    /** @type {PageWindow} */
    this.window = /** @type {any} */ (
      new Proxy(globals, {
        has: (_, key) => key in globals || key in window,
        get: (_, key) => (key in globals ? Reflect.get(globals, key) : getBoundMember(window, key)),
      })
    );
    for (const alias of ["window", "self", "top", "parent", "frames", "globalThis"]) {
      globals[alias] = this.window;
    }
    const locationShim = createLocation(this.documentUrl, (url) => this.#navigateTo(url));
    defineProperty(globals, "location", { get: () => locationShim, set: locationShim.assign });
    for (const [key, createMember] of Object.entries(this.#getMemberFactories(source))) {
      defineLazyProperty(globals, key, createMember);
    }
    this.#shimDocument(source);
  }

  close() {
    this.isClosed = this.network.isClosed = true;
    this.#timerIds.forEach(nativeClearTimeout);
  }

  /** The URLs of the script elements that are not in the page's source. */
  listAddedScripts() {
    return [...this.document.querySelectorAll("script[src]")]
      .map((script) => `${script.getAttribute("src")}`)
      .filter((reference) => !this.source.text.includes(reference.split("?")[0]))
      .map((reference) => this.documentUrl.resolveReference(reference));
  }

  /** Most pages use none of these members. @param {PageSource} source */
  #getMemberFactories({ userAgent, identity }) {
    const { document, documentUrl, network } = this;
    return {
      origin: () => this.window.location.origin,
      navigator: () =>
        new Proxy(navigator, {
          get: (target, key) => (key === "userAgent" ? userAgent : getBoundMember(target, key)),
        }),
      history: () => this.#createHistory(),
      localStorage: () => getLocalStorage(identity, this.window.origin),
      sessionStorage: createStorage,
      addEventListener: () => getBoundMember(document, "addEventListener"),
      removeEventListener: () => getBoundMember(document, "removeEventListener"),
      dispatchEvent: () => getBoundMember(document, "dispatchEvent"),
      fetch: () => network.fetch.bind(network),
      XMLHttpRequest: () => createXhrClass(network),
      Request: () =>
        new Proxy(NativeRequest, {
          construct: (_, [input, options]) => network.createRequest(input, options),
        }),
      DOMParser: () =>
        class extends DOMParser {
          /** @param {string} text @param {DOMParserSupportedType} type */
          parseFromString(text, type) {
            const parsed = super.parseFromString(text, type);
            new DocumentUrl(parsed, documentUrl.href);
            return parsed;
          }
        },
    };
  }

  /** @param {PageSource} source */
  #shimDocument({ mediaType, charset }) {
    const getters = {
      defaultView: () => this.window,
      domain: () => this.window.location.hostname,
      contentType: () => mediaType || "text/html",
      characterSet: () => getCanonicalCharset(charset),
      charset: () => getCanonicalCharset(charset),
      readyState: () => "complete",
    };
    for (const [key, get] of Object.entries(getters)) defineProperty(this.document, key, { get });
    defineProperty(this.document, "cookie", {
      get: () => this.network.cookies,
      set: (line) => this.network.setCookie(`${line}`),
    });
  }

  #createHistory() {
    /** @param {unknown} state @param {string} _title @param {string} [url] */
    const setState = (state, _title, url) => {
      history.state = state;
      if (url) this.#changeUrl(this.documentUrl.resolveReference(`${url}`));
    };
    /** @type {AnyRecord} */
    const history = { state: null, length: 1, back() {}, forward() {}, go() {} };
    return assign(history, { pushState: setState, replaceState: setState });
  }

  /** @param {string} reference */
  #navigateTo(reference) {
    const url = this.documentUrl.resolveReference(`${reference}`);
    const isSameDocument = url.startsWith(`${stripFragment(this.documentUrl.href)}#`);
    if (isSameDocument) this.#changeUrl(url);
    else this.onCandidate({ type: "Other", url });
  }

  /** @param {string} url */
  #changeUrl(url) {
    this.onCandidate({ type: "OnUrlChanged", url });
    this.documentUrl.href = url || this.documentUrl.href;
  }

  #createTimerFunctions() {
    /** @param {typeof nativeSetTimeout} startTimer */
    const wrapTimer =
      (startTimer) =>
      (/** @type {Function} */ callback, delay = 0, /** @type {unknown[]} */ ...args) => {
        if (this.isClosed) return 0;
        const id = startTimer(
          () => this.runTimerCallback(() => apply(callback, this.window, args)),
          delay,
        );
        this.#timerIds.add(id);
        return id;
      };
    const setTimeout = wrapTimer(nativeSetTimeout);
    // All pages of the tab share one range of timer ids.
    const clearTimer = (/** @type {number} */ id) =>
      void (this.#timerIds.delete(id) && nativeClearTimeout(id));
    return {
      setTimeout,
      setInterval: wrapTimer(nativeSetInterval),
      requestAnimationFrame: (/** @type {Function} */ callback) =>
        setTimeout(() => callback(getMonotonicTime()), FRAME_INTERVAL_MS),
      clearTimeout: clearTimer,
      clearInterval: clearTimer,
      cancelAnimationFrame: clearTimer,
    };
  }
}
