// Each record is one document of a search index, with the weight of each of its terms.

const TITLE_WEIGHT = 5;
const STOP_WORDS = new Set("a and for in it of the we".split(" "));

let documentCount = 0;

function extractTerms(text) {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word));
}

export default {
  async html(page, context, next) {
    // Read the stock first: next() removes the element, so that it is not indexed as text.
    const stock = page.window.document.querySelector(".stock")?.innerText;
    const result = await next(page);

    // List pages are not indexed, but their links are followed.
    if (page.window.document.querySelector(".products")) return { ...result, status: "list" };
    return { ...result, customFields: stock ? { inStock: stock === "In stock" } : {} };
  },

  index({ url, title, content, customFields }, context, next) {
    const terms = new Map(extractTerms(title).map((term) => [term, TITLE_WEIGHT]));
    for (const term of extractTerms(content)) terms.set(term, (terms.get(term) ?? 0) + 1);
    documentCount++;
    return next({ url, title, content, ...customFields, terms: Object.fromEntries(terms) });
  },

  end() {
    console.log(`Indexed ${documentCount} pages.`);
  },
};
