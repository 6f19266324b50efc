/** Derives candidate patterns from a link's text and URL, the most likely first. */

const MAX_TEXT_LENGTH = 60;

/**
 * @param {SampleElement} link
 * @param {string} pageUrl
 * @returns {{kind: "Text" | "Url", pattern: string}[]}
 */
export function suggestPatterns({ text, url }, pageUrl) {
  const buildSuggestions = (/** @type {"Text" | "Url"} */ kind, /** @type {string[]} */ patterns) =>
    [...new Set(patterns)].map((pattern) => ({ kind, pattern: pattern.replaceAll(";", "*") }));
  return [
    ...buildSuggestions("Text", suggestTextPatterns(text)),
    ...buildSuggestions("Url", suggestUrlPatterns(url, pageUrl)),
  ];
}

/** @param {string} text */
function suggestTextPatterns(text) {
  const [firstWord] = /^\p{L}{2,}/u.exec(text) ?? [];
  const fullTextPatterns = text.length <= MAX_TEXT_LENGTH ? [text, text.replace(/\d+/g, "*")] : [];
  return [...fullTextPatterns, ...(firstWord ? [`${firstWord}*`] : [])].filter((pattern) =>
    /[^*\s]/.test(pattern),
  );
}

/** @param {string | null} linkUrl @param {string} pageUrl */
function suggestUrlPatterns(linkUrl, pageUrl) {
  const url = URL.parse(linkUrl ?? "");
  if (!url?.protocol.startsWith("http")) return [];
  const segments = url.pathname.split("/").filter(Boolean);
  const directories = segments
    .slice(0, -1)
    .map((_, index) => `/${segments.slice(0, index + 1).join("/")}/`);
  const queryKeys = url.search.match(/(?<=[?&])[^=&]+=/g) ?? [];
  const hostPatterns = url.host === URL.parse(pageUrl)?.host ? [] : [`//${url.host}/`];
  const paths = [...directories.slice(0, 2), ...(segments.length ? [url.pathname] : [])];
  const pathPatterns = paths.map((path) => path.replace(/(?<!%\w?)\d+/g, "*").replace(/\*$/, ""));
  return [...hostPatterns, ...pathPatterns, ...queryKeys.slice(0, 3)].filter((pattern) =>
    /[^/*]/.test(pattern),
  );
}
