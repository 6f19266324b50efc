/** The list of levels, and the options that apply to all of them. */

import { SegmentedControl } from "../components/navigation.js";
import { createValueHandler } from "../tasks/inputs.js";
import { html } from "../vendor/preact.js";
import { getLevels, updateRules } from "./levels.js";

/**
 * @param {{draft: import("../tasks/draft.js").Draft, index: number,
 *   onSelect: (index: number) => void}} props
 */
export function LevelBar({ draft, index, onSelect }) {
  const levels = getLevels(draft.input);
  const { order, maxLevel } = draft.input.crawlingRules ?? {};
  const titles = Object.fromEntries(
    levels.map((_, levelIndex) => [levelIndex, `Level ${levelIndex + 1}`]),
  );
  const appendLevel = (/** @type {JsonObject} */ level) => {
    updateRules(draft, { levels: [...levels, level] });
    onSelect(levels.length);
  };
  // A level's index is its crawl depth, so deleting another would shift the levels after it.
  const isLast = index === levels.length - 1;
  return html`<div class="row wrap level-bar">
    <${SegmentedControl}
      label="Levels"
      value=${`${index}`}
      options=${titles}
      onChange=${(/** @type {string} */ levelIndex) => onSelect(Number(levelIndex))}
    />
    <button class="ghost" onClick=${() => appendLevel({})}>Add level</button>
    <button class="ghost" onClick=${() => appendLevel(levels[index])}>Duplicate level</button>
    <button
      class="ghost"
      disabled=${!isLast}
      title=${isLast ? null : "Only the last level can be deleted"}
      onClick=${() => updateRules(draft, { levels: levels.slice(0, -1) })}
    >
      Delete level
    </button>
    <span class="grow"></span>
    <label class="row"
      >Order
      <select
        value=${`${order ?? "BREADTH_FIRST"}`.toUpperCase()}
        onChange=${createValueHandler((name) => updateRules(draft, { order: name }))}
      >
        <option value="BREADTH_FIRST">Breadth first</option>
        <option value="DEPTH_FIRST">Depth first</option>
      </select>
    </label>
    <label class="row" title="Pages at this level are visited, but rules add no links from them"
      >Maximum depth
      <input
        class="narrow"
        type="number"
        min="1"
        placeholder="No limit"
        value=${maxLevel ?? ""}
        onInput=${createValueHandler((text) => updateRules(draft, { maxLevel: text ? Number(text) : undefined }))}
      />
    </label>
  </div>`;
}
