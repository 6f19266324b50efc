/** `document.cookie`, `fetch` and `XMLHttpRequest` of one page in the shared tab. */

/** @import { AnyRecord } from "../types.js" */
import { assign, getEpochTime, Native } from "../core/natives.js";
import { DocumentUrl, documentUrls } from "./document_url.js";
import {
  buildEndpointUrl,
  LOCAL_URL,
  METADATA_HEADER,
  NativeRequest,
  parseMetadata,
  sendRequest,
} from "./downloads.js";

export class PageNetwork {
  /** @type {string[]} Assignments to `document.cookie` that Python has not received yet. */
  unsentCookieLines = [];
  /** @type {Set<Promise<unknown>>} */
  pendingRequests = new Native.Set();
  /** A closed page's requests never settle, because an error could trigger a retry loop. */
  isClosed = false;

  /** @param {number} visitId @param {DocumentUrl} documentUrl @param {string} cookies */
  constructor(visitId, documentUrl, cookies) {
    this.visitId = visitId;
    this.documentUrl = documentUrl;
    this.cookies = cookies;
  }

  /** @param {string} line */
  setCookie(line) {
    if (/;\s*httponly\s*(?:;|$)/i.test(line)) return;
    const pair = line.split(";")[0].trim();
    const name = pair.split("=")[0];
    const pairs = this.cookies ? this.cookies.split("; ") : [];
    const index = pairs.findIndex((other) => other.split("=")[0] === name);
    const expiresAt = Native.Date.parse(/;\s*expires=([^;]+)/i.exec(line)?.[1] ?? "");
    const maxAge = /;\s*max-age=(-?\d+)/i.exec(line);
    const hasExpired = maxAge ? +maxAge[1] <= 0 : expiresAt < getEpochTime();
    pairs.splice(index < 0 ? pairs.length : index, 1, ...(hasExpired ? [] : [pair]));
    this.cookies = pairs.join("; ");
    this.unsentCookieLines.push(line);
  }

  drainVisitFields() {
    return { visit: this.visitId, cookieLines: this.unsentCookieLines.splice(0) };
  }

  /** @param {AnyRecord} metadata Of a response. */
  updateCookies(metadata) {
    if (!this.unsentCookieLines.length) this.cookies = metadata.cookies ?? this.cookies;
  }

  /** @param {Promise<unknown>} request */
  trackRequest(request) {
    const removeRequest = () => this.pendingRequests.delete(request);
    this.pendingRequests.add(request);
    request.then(removeRequest, removeRequest);
  }

  /** @param {RequestInfo | URL} input @param {RequestInit} [options] */
  createRequest(input, options) {
    const target =
      input instanceof NativeRequest ? input : this.documentUrl.resolveReference(`${input}`);
    if (!target) throw new TypeError(`Failed to parse URL from ${input}`);
    return new NativeRequest(target, options);
  }

  /** @param {RequestInfo | URL} input @param {RequestInit} [options] */
  async fetch(input, options) {
    if (this.isClosed) return new Native.Promise(() => {});
    const request = this.createRequest(input, options);
    const response = sendRequest(request, this.drainVisitFields(), (metadata) =>
      this.updateCookies(metadata),
    );
    this.trackRequest(response);
    return await response;
  }
}

/** @param {PageNetwork} network */
export function createXhrClass(network) {
  return class extends XMLHttpRequest {
    /** @type {AnyRecord} */
    #request = {};
    #isAsync = true;

    constructor() {
      super();
      this.addEventListener("readystatechange", () => {
        if (this.readyState === this.DONE) network.updateCookies(this.#metadata);
      });
    }

    /** @param {string} method @param {string | URL} url @param {any[]} rest */
    open(method, url, ...rest) {
      const [isAsync, username, password] = rest.length ? rest : [true];
      const target = new Native.URL(network.documentUrl.resolveReference(`${url}`));
      if (username) assign(target, { username, password: password ?? "" });
      this.#request = { method: method.toUpperCase(), url: target.href, headers: [], isXhr: true };
      this.#isAsync = isAsync;
      super.open(method, target, isAsync);
    }

    /** @param {string} name @param {string} value */
    setRequestHeader(name, value) {
      this.#request.headers.push([name, `${value}`]);
    }

    /** @param {any} body */
    send(body) {
      if (network.isClosed) return;
      if (!LOCAL_URL.test(this.#request.url)) {
        const credentials = this.withCredentials ? "include" : "same-origin";
        const fields = { ...this.#request, ...network.drainVisitFields(), credentials };
        super.open("POST", buildEndpointUrl(fields), this.#isAsync);
      }
      if (this.#isAsync) {
        network.trackRequest(
          new Native.Promise((resolve) => this.addEventListener("loadend", resolve)),
        );
      }
      super.send(/^(?:GET|HEAD)$/.test(this.#request.method) ? null : body);
    }

    get #metadata() {
      return parseMetadata(super.getResponseHeader(METADATA_HEADER));
    }

    get responseURL() {
      return this.#metadata.url ?? "";
    }

    get response() {
      return this.responseType === "document" ? this.responseXML : super.response;
    }

    get responseXML() {
      const parsed = super.responseXML;
      if (parsed && !documentUrls.has(parsed)) new DocumentUrl(parsed, this.responseURL);
      return parsed;
    }

    getAllResponseHeaders() {
      return super
        .getAllResponseHeaders()
        .replace(new RegExp(`^${METADATA_HEADER}:.*\r\n`, "m"), "");
    }
  };
}
