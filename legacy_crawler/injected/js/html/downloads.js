/**
 * The shared tab has no network. Each request is sent to one endpoint, which Python fulfills by
 * making the real request with the visit's identity.
 */

/** @import { AnyRecord } from "../types.js" */
import { toJson } from "../core/json.js";
import { defineProperty, Native, parseJson } from "../core/natives.js";

/** The response header in which Python sends the real URL, headers, cookies or error. */
export const METADATA_HEADER = "x-crawler-metadata";
export const LOCAL_URL = /^(?:data|blob):/;
export const NativeRequest = Request;
const nativeFetch = fetch.bind(globalThis);

/** A Request that keeps the forbidden headers, such as Cookie and User-Agent. */
export class UnrestrictedRequest extends NativeRequest {
  /** @param {RequestInfo | URL} input @param {RequestInit} [options] */
  constructor(input, options) {
    if (!(input instanceof NativeRequest) && !Native.URL.canParse(input)) {
      throw new TypeError(`A worker's request needs a full URL, not ${input}`);
    }
    super(input, options);
    const headers = new Headers(
      options?.headers ?? (input instanceof NativeRequest ? input.headers : {}),
    );
    const impliedType = super.headers.get("content-type");
    if (impliedType && !headers.has("content-type")) headers.set("content-type", impliedType);
    defineProperty(this, "headers", { value: headers });
  }

  clone() {
    return new UnrestrictedRequest(super.clone(), { headers: this.headers });
  }
}

/** @param {object} requestFields The real request, and the visit that it belongs to. */
export function buildEndpointUrl(requestFields) {
  return `${location.origin}/download?${encodeURIComponent(toJson(requestFields))}`;
}

/** @param {string | null} header @returns {AnyRecord} */
export function parseMetadata(header) {
  return header ? parseJson(decodeURIComponent(header)) : {};
}

/**
 * @param {Request} request
 * @param {object} visitFields Identify the visit, if any.
 * @param {(metadata: AnyRecord) => void} [onMetadata]
 */
export async function sendRequest(request, visitFields, onMetadata) {
  const { url, method, mode, credentials, redirect, signal } = request;
  if (LOCAL_URL.test(url)) return nativeFetch(request);
  const headers = [...request.headers];
  const endpointUrl = buildEndpointUrl({
    ...visitFields,
    url,
    method,
    mode,
    credentials,
    redirect,
    headers,
  });
  const body = await request.arrayBuffer();
  const response = await nativeFetch(endpointUrl, { method: "POST", body, signal });
  const metadata = parseMetadata(response.headers.get(METADATA_HEADER));
  onMetadata?.(metadata);
  if (metadata.error) throw new TypeError(`Failed to fetch: ${metadata.error}`);
  return applyMetadata(response, metadata, url);
}

/**
 * Give `response` the URL and headers of the real response.
 * @param {Response} response @param {AnyRecord} metadata @param {string} requestUrl
 * @returns {Response}
 */
export function applyMetadata(response, metadata, requestUrl) {
  const cloneResponse = response.clone.bind(response);
  const headers = new Headers();
  for (const [name, value] of metadata.headers) {
    // Servers send names that `Headers` rejects.
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name)) headers.append(name, value);
  }
  return Object.defineProperties(response, {
    url: { value: metadata.url },
    redirected: { value: metadata.url !== requestUrl },
    headers: { value: headers },
    clone: { value: () => applyMetadata(cloneResponse(), metadata, requestUrl) },
  });
}
