/** A level's positions, in the order that their links are followed. */

import { CommitOnChangeInput } from "../components/commit_on_change_input.js";
import { omitIfEmpty, toArray } from "../tasks/values.js";
import { html } from "../vendor/preact.js";

/**
 * @param {{level: JsonObject, onLevelChange: (changes: JsonObject) => void,
 *   fieldSchemas: JsonObject, evaluation: LinkEvaluation | null}} props
 */
export function PositionsSection({ level, onLevelChange, fieldSchemas, evaluation }) {
  /** @type {string[]} */
  const positions = toArray(level.positions);
  const setPositions = (/** @type {string[]} */ list) =>
    onLevelChange({ positions: omitIfEmpty(list) });
  const swapPositions = (/** @type {number} */ index, /** @type {number} */ otherIndex) =>
    setPositions(positions.with(index, positions[otherIndex]).with(otherIndex, positions[index]));

  const renderRow = (/** @type {string} */ position, /** @type {number} */ index) => {
    const name = `position ${index + 1}`;
    const replacePosition = (/** @type {string} */ text) =>
      setPositions(positions.toSpliced(index, 1, ...toArray(text)));
    const linkCount = evaluation?.positions[position]?.length;
    return html`<li class="row">
      <${CommitOnChangeInput}
        class="grow mono"
        aria-label="Selector of ${name}"
        title=${position}
        value=${position}
        onCommit=${replacePosition}
      />
      ${
        linkCount !== undefined &&
        html`<span class="badge ${linkCount ? "" : "warning"}" title="Links at this position"
          >${linkCount}</span
        >`
      }
      <button
        class="ghost icon"
        aria-label="Move ${name} up"
        disabled=${index === 0}
        onClick=${() => swapPositions(index, index - 1)}
      >
        ↑
      </button>
      <button
        class="ghost icon"
        aria-label="Move ${name} down"
        disabled=${index === positions.length - 1}
        onClick=${() => swapPositions(index, index + 1)}
      >
        ↓
      </button>
      <button
        class="ghost icon"
        aria-label="Delete ${name}"
        onClick=${() => setPositions(positions.toSpliced(index, 1))}
      >
        ×
      </button>
    </li>`;
  };

  const addPosition = (/** @type {string} */ text) =>
    setPositions([...positions, ...toArray(text)]);
  return html`<section>
    <h3>Positions</h3>
    <ol aria-label="Positions">
      ${positions.map(renderRow)}
    </ol>
    <${CommitOnChangeInput}
      value=""
      aria-label="Add a position"
      title=${fieldSchemas.positions.description}
      placeholder="Click a link, or type CSS or XPath"
      onCommit=${addPosition}
    />
  </section>`;
}
