/** The bundle for every frame and worker that makes a WebSocket ask Python before it connects. */

import { construct, Native } from "../core/natives.js";
import { preserveFunctionSources, wrapConstructor } from "../core/patching.js";

// Browsers never connect to this port, so the socket fails like a refused connection.
const BLOCKED_URL = "wss://socket.invalid:1/";

/** @param {{checkUrlPrefix: string}} config Python fulfills requests for this prefix + a socket's URL. */
export function install({ checkUrlPrefix }) {
  const { XMLHttpRequest } = globalThis;

  /** @param {string} reference @returns {string} The URL to connect to. */
  function checkSocketUrl(reference) {
    try {
      const url = new Native.URL(reference, globalThis.document?.baseURI ?? location.href);
      if (!/^(ws|http)s?:$/.test(url.protocol) || url.hash) return reference;
      const request = new XMLHttpRequest();
      request.open("GET", checkUrlPrefix + url.href.replace(/^http/, "ws"), false);
      request.send();
      return request.responseText || BLOCKED_URL;
    } catch {
      return reference; // The relay still checks the host.
    }
  }

  preserveFunctionSources();
  for (const name of ["WebSocket", "WebSocketStream"]) {
    wrapConstructor(globalThis, name, (original, [url, ...rest], newTarget) =>
      construct(original, [checkSocketUrl(url), ...rest], newTarget),
    );
  }
}
