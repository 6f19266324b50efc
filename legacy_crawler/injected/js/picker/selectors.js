/** Generates one CSS selector for a few example elements and all similar ones. */

/** Matches names that denote a transient state, or that a build tool generated. */
const UNSTABLE_NAME =
  /\d{2}|[-_]\d+$|^(?:css|sc|jsx|ng|is|has)-|(?:^|[-_])(?:active|current|selected|open|hover|focus|odd|even|first|last)$|[^\w-]/i;
const LANDMARKS = "body, main, nav, header, footer, aside, article, h1";
const MAX_CLASSES = 2;

/** @typedef {{compound: string, nthOfType: string, isDistinctive: boolean}} PathStep */

/** The elements from the body down to `element`. @param {Element} element */
function getAncestorPath(element) {
  const path = [element];
  while (path[0].parentElement?.parentElement) path.unshift(path[0].parentElement);
  return path;
}

/**
 * The stable simple selectors that match `element`, the most specific first.
 * @param {Element} element
 */
function listSimpleSelectors(element) {
  const isStable = (/** @type {string} */ name) => name && !UNSTABLE_NAME.test(name);
  const getValue = (/** @type {string} */ name) => element.getAttribute(name) ?? "";
  return [
    ...[getValue("id")].filter(isStable).map((id) => `#${CSS.escape(id)}`),
    ...["itemprop", "data-testid"]
      .filter((name) => isStable(getValue(name)))
      .map((name) => `[${name}="${getValue(name)}"]`),
    ...["next", "prev"].filter((rel) => getValue("rel") === rel).map((rel) => `[rel="${rel}"]`),
    ...[...element.classList].filter(isStable).map((name) => `.${CSS.escape(name)}`),
  ];
}

/** @param {Element[]} elements */
function listCommonSelectors(elements) {
  const [first, ...others] = elements.map(listSimpleSelectors);
  return first.filter((selector) => others.every((selectors) => selectors.includes(selector)));
}

/**
 * Whether two elements have the same tag, and no disjoint selectors, at every depth.
 * @param {Element} first @param {Element} second
 */
export function areSimilar(first, second) {
  const [firstPath, secondPath] = [getAncestorPath(first), getAncestorPath(second)];
  const areCompatible = (/** @type {Element[]} */ pair) =>
    pair[0].localName === pair[1].localName &&
    (listCommonSelectors(pair).length > 0 ||
      pair.some((element) => !listSimpleSelectors(element).length));
  return (
    firstPath.length === secondPath.length &&
    firstPath.every((element, depth) => areCompatible([element, secondPath[depth]]))
  );
}

/** What the elements at one depth have in common. @param {Element[]} elements @returns {PathStep} */
function buildPathStep(elements) {
  const common = listCommonSelectors(elements);
  const selectors = common.slice(0, common[0]?.startsWith(".") ? MAX_CLASSES : 1);
  const indexes = new Set(elements.map(getIndexOfType));
  return {
    compound: CSS.escape(elements[0].localName) + selectors.join(""),
    nthOfType: indexes.size === 1 ? `:nth-of-type(${[...indexes][0]})` : "",
    isDistinctive: selectors.length > 0 || elements[0].matches(LANDMARKS),
  };
}

/** The 1-based index for `:nth-of-type`. @param {Element} element */
function getIndexOfType(element) {
  const siblings = [...(element.parentElement?.children ?? [element])];
  return siblings.filter(({ localName }) => localName === element.localName).indexOf(element) + 1;
}

/**
 * The selector omits whatever the examples differ in, so two rows of a list select the whole list,
 * and two cells of a column only that column. Redundant steps are removed, because each could fail
 * to match on another page.
 * @param {Element[]} examples One element, or several similar ones.
 */
export function buildSelector(examples) {
  const paths = examples.map(getAncestorPath);
  const steps = paths[0].map((_, depth) => buildPathStep(paths.map((path) => path[depth])));
  const formatPath = (/** @type {PathStep[]} */ path) =>
    path.map(({ compound, nthOfType }) => compound + nthOfType).join(" > ");
  const countMatches = (/** @type {PathStep[]} */ path) =>
    document.querySelectorAll(formatPath(path)).length;
  // A removal can only add matches, so the same count means the same elements.
  const expectedCount = countMatches(steps);
  for (const step of steps) {
    const { nthOfType } = step;
    step.nthOfType = "";
    if (countMatches(steps) !== expectedCount) step.nthOfType = nthOfType;
  }
  const startDepth = steps.findLastIndex(
    (step, depth) => step.isDistinctive && countMatches(steps.slice(depth)) === expectedCount,
  );
  return formatPath(steps.slice(Math.max(startDepth, 0)));
}
