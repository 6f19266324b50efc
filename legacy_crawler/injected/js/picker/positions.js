/** Adds a link to a level's `positions`, or removes it. */

/** @import { LevelRules } from "../links/level_rules.js" */
import { isXPath } from "../links/elements.js";
import { areSimilar, buildSelector } from "./selectors.js";

const EXCLUSIONS = /(?::not\((?:"(?:\\.|[^"\\])*"|\([^()]*\)|[^"()])*\))+$/;

/**
 * Remove `link` if a position selects it. Otherwise add it, to a position of similar links if any.
 * @param {Element} link @param {LevelRules} rules @returns {string[]} The new positions.
 */
export function togglePosition(link, rules) {
  const positions = rules.positionRules.map(({ pattern }) => pattern);
  if (positions.some((position) => rules.findLinksAt(position).includes(link))) {
    return positions.flatMap((position) => removeLink(position, rules.findLinksAt(position), link));
  }
  const exclusion = buildExclusion(link);
  for (const [index, position] of positions.entries()) {
    if (position.includes(exclusion)) return positions.with(index, position.replace(exclusion, ""));
    const links = rules.findLinksAt(position);
    if (links.length && links.every((other) => areSimilar(link, other))) {
      const generalized = buildSelector([link, ...links]) + (EXCLUSIONS.exec(position)?.[0] ?? "");
      if (link.matches(generalized)) return positions.with(index, generalized);
    }
  }
  return [...positions, buildSelector([link])];
}

/** @param {string} position @param {Element[]} links Those that it selects. @param {Element} link */
function removeLink(position, links, link) {
  const others = links.filter((other) => other !== link);
  if (others.length === links.length) return [position];
  if (others.length > 1) {
    const isSingleSelector = !isXPath(position) && !position.replace(EXCLUSIONS, "").includes(",");
    if (isSingleSelector && link.matches(position)) return [position + buildExclusion(link)];
    if (others.every((other) => areSimilar(link, other)))
      return [buildSelector(links) + buildExclusion(link)];
  }
  return others.map((other) => buildSelector([other]));
}

/** Prefers the `href` to an index, because the order of a list changes. @param {Element} link */
function buildExclusion(link) {
  const href = link.getAttribute("href") ?? "";
  const hrefSelector = `[href="${href.replace(/["\\]/g, "\\$&")}"]`;
  const isDistinctive = /^[^#\s]\S*$/.test(href) && !/^javascript:/i.test(href);
  return `:not(${isDistinctive ? hrefSelector : buildSelector([link])})`;
}
