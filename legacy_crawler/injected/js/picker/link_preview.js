/** Applies a task's rules and link filter to a sample page, without clicking. */

/** @import { Skip } from "../types.js" */
/** @import { Visit } from "../visit.js" */
import { getHref } from "../links/elements.js";
import { SkipReason } from "../links/skip_reason.js";
import { getPickableElements } from "./pickable_elements.js";

/** @typedef {{url: string | null, skip: Skip | null, selectedBy?: string, isClicked?: boolean}} Decision */

/** @param {Visit} visit */
function collectLinkDecisions(visit) {
  /** @type {Map<Element, Decision>} */
  const decisions = new Map();
  visit.linkFilter.recordDecision = ({ element, url, selectedBy }, request, skip) => {
    const isAlreadyFollowed = element && decisions.get(element)?.skip === null;
    if (element && !isAlreadyFollowed)
      decisions.set(element, { url: request?.url ?? url, skip, selectedBy });
  };
  if (!visit.mayFollowLinks) return decisions;
  visit.rules?.enableSkipRules();
  const rules = visit.followRules;
  for (const match of rules?.findMatches() ?? []) {
    const { element, url } = match;
    if (rules?.level.simulateClick) {
      const rule = rules.matchSkipRule(element, url);
      const skip = rule ? { reason: SkipReason.SKIP_RULE, rule } : null;
      decisions.set(element, { url, skip, selectedBy: match.rule, isClicked: true });
    } else rules?.addLink(match);
  }
  for (const element of visit.findClickableElements()) {
    const url = getHref(element);
    if (url) visit.addLink({ type: "FoundLink", url, element });
  }
  return decisions;
}

/** @param {Visit} visit */
function listNotes({ linkFilter, hasNofollow, parameters, rules }) {
  const notes = [...linkFilter.errors];
  if (hasNofollow)
    notes.push("The page says nofollow, so no link is followed unless ignoreRobotsTxt is on.");
  if (!parameters.isBelowMaxDepth)
    notes.push("This level is past maxCrawlDepth, so no link is followed.");
  if (rules && !parameters.mayFollowRules)
    notes.push("This level has reached the maximum depth, so rules add no links.");
  return notes;
}

/** Elements are given as indexes of pickable elements, or null. @param {Visit} visit */
export function previewLinks(visit) {
  const decisions = collectLinkDecisions(visit);
  const { rules, parameters } = visit;
  const indexes = new Map(getPickableElements().map((element, index) => [element, index]));
  const getIndex = (/** @type {Element} */ element) => indexes.get(element) ?? null;
  return {
    rulesOfLevel: parameters.level === null ? null : parameters.level + 1,
    decisions: [...decisions].map(([element, decision]) => ({
      element: getIndex(element),
      ...decision,
    })),
    positions: Object.fromEntries(
      rules?.positionRules.map(({ pattern }) => [
        pattern,
        rules.findLinksAt(pattern).map(getIndex),
      ]) ?? [],
    ),
    notes: listNotes(visit),
  };
}
