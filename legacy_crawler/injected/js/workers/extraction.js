/** The built-in extraction, which the innermost `html` handler's `next` runs. */

/** @import { Config } from "../types.js" */
import { Native } from "../core/natives.js";
import { collapseWhitespace } from "../core/text.js";
import { computeInnerText } from "../html/inner_text.js";
import { getHref, LINKS } from "../links/elements.js";
import { isHttpUrl, stripCredentials } from "../links/urls.js";

/**
 * A relative link inherits its page's credentials, which records must not contain.
 * @param {Element} link
 */
export function getPublicHref(link) {
  return stripCredentials(getHref(link) ?? "");
}

/** The first link to each HTTP URL, in document order. @param {Document} page */
export function indexLinksByUrl(page) {
  /** @type {Map<string, Element>} */
  const links = new Native.Map();
  for (const link of page.querySelectorAll(LINKS)) {
    const url = getPublicHref(link);
    if (!links.has(url) && isHttpUrl(url)) links.set(url, link);
  }
  return links;
}

/** @param {Document} page @param {string} url @param {Config} config */
export function extractContent(page, url, { cleanupSelector, contentSelector, titleSelector }) {
  const links = [...indexLinksByUrl(page).keys()];
  const keywords = page.querySelector("meta[name=keywords i]")?.getAttribute("content") ?? "";
  const language = page.documentElement.getAttribute("lang") || null;
  if (cleanupSelector)
    page.querySelectorAll(cleanupSelector).forEach((element) => element.remove());
  const heading = titleSelector && page.querySelector(titleSelector);
  const sections = contentSelector
    ? [...page.querySelectorAll(contentSelector)].filter(
        (section) => !section.parentElement?.closest(contentSelector),
      )
    : [page.body ?? page.documentElement].filter(Boolean);
  return {
    status: "ok",
    url: stripCredentials(url),
    title:
      collapseWhitespace(heading && computeInnerText(heading)) || collapseWhitespace(page.title),
    content: sections.map(computeInnerText).filter(Boolean).join("\n"),
    language,
    tags: keywords.split(",").map(collapseWhitespace).filter(Boolean),
    links,
    customFields: {},
  };
}
