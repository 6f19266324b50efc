/** The bundle that validates a task's selectors before a crawl. */

import { isXPath, queryElements } from "../links/elements.js";

/** @param {{selector: string, allowsXPath: boolean}} config @returns {string} An error message, or "". */
export function install({ selector, allowsXPath }) {
  const isXPathSelector = allowsXPath && isXPath(selector);
  try {
    if (isXPathSelector) queryElements(selector, document);
    else document.querySelector(selector);
    return "";
  } catch {
    return `is not a valid ${isXPathSelector ? "XPath for elements" : "CSS selector"}: ${selector}`;
  }
}
