/** The bundle for about:blank, where the link filter processes requests that no page found. */

/** @import { Config, VisitParameters } from "../types.js" */
import { toJson } from "../core/json.js";
import { hashText } from "../core/text.js";
import { computeUniqueKey } from "../links/urls.js";
import { Visit } from "../visit.js";

/** @param {Config} config */
export function install(config) {
  /** @type {Map<string, string>} For each uniqueKey, the body of its first start URL. */
  const firstBodies = new Map();
  /** @type {Visit | undefined} */
  let visit;

  /**
   * @param {VisitParameters} parameters
   * @param {[url: string, label: string | null, postData: string | null][]} startUrls One batch.
   */
  function filterStartUrls(parameters, startUrls) {
    visit ??= new Visit(config, parameters, window);
    for (const [url, label, postData] of startUrls) {
      const key = computeUniqueKey(url, config);
      const body = toJson(postData);
      if (!firstBodies.has(key)) firstBodies.set(key, body);
      const uniqueKey = firstBodies.get(key) === body ? key : `${key}#${hashText(body)}`;
      const method = postData === null ? "GET" : "POST";
      visit.addLink({
        type: "StartUrl",
        selectedBy: "startUrls",
        url,
        label,
        method,
        postData,
        uniqueKey,
      });
    }
    visit.channel.sendEvent({ kind: "links", ...visit.linkFilter.drainReport() });
    return visit.channel.pollEvents();
  }

  /**
   * Sends one `links` event for each request.
   * @param {VisitParameters} parameters With the Request object of the page that they come from.
   * @param {object[]} requests Arguments for `enqueuePage`.
   */
  function filterEnqueuedRequests(parameters, requests) {
    const source = new Visit(config, parameters, window);
    for (const request of requests) {
      source.enqueuePage([request]);
      source.channel.sendEvent({ kind: "links", ...source.linkFilter.drainReport() });
    }
    return source.channel.pollEvents();
  }

  return { filterStartUrls, filterEnqueuedRequests };
}
