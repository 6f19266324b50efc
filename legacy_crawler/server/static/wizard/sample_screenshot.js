/** The sample page as a screenshot with a button over each element. Its markup is never loaded. */

import { html, useState } from "../vendor/preact.js";

/**
 * @param {{page: SamplePage, evaluation: LinkEvaluation | null, selectableKinds: string[],
 *   selectedIndexes: Set<number | null>, onPick: (element: number) => void}} props
 */
export function SampleScreenshot({ page, evaluation, selectableKinds, selectedIndexes, onPick }) {
  const [hoveredIndex, setHoveredIndex] = useState(-1);
  const decisions = new Map(evaluation?.verdicts.map((decision) => [decision.element, decision]));
  const formatPercentage = (/** @type {number} */ length, /** @type {number} */ totalLength) =>
    `${(100 * length) / totalLength}%`;

  const renderOverlay = (
    /** @type {SampleElement} */ { kind, box: [x, y, width, height], text, url },
    /** @type {number} */ index,
  ) => {
    const decision = decisions.get(index);
    if (!selectableKinds.includes(kind) && !decision?.followed) return null;
    const state = decision?.followed
      ? "followed"
      : decision?.skipReason === "SKIP_RULE"
        ? "skipped"
        : "";
    const style = {
      left: formatPercentage(x, page.width),
      top: formatPercentage(y, page.height),
      width: formatPercentage(width, page.width),
      height: formatPercentage(height, page.height),
      // Stack smaller elements above larger ones, so that nested elements stay clickable.
      zIndex: Math.max(1, Math.round(5000 - Math.sqrt(width * height))),
    };
    return html`<button
      key=${index}
      class="element-overlay ${state}"
      style=${style}
      aria-label=${text || url || "Button"}
      aria-pressed=${selectedIndexes.has(index)}
      onClick=${() => onPick(index)}
      onPointerEnter=${() => setHoveredIndex(index)}
      onFocus=${() => setHoveredIndex(index)}
    />`;
  };

  const [element, decision] = [page.elements[hoveredIndex], decisions.get(hoveredIndex)];
  return html`<div class="viewport">
      <div class="sample-screenshot" role="group" aria-label="Sample page">
        <img
          alt=${page.title}
          width=${page.width}
          height=${page.height}
          src="data:image/webp;base64,${page.picture}"
        />
        ${page.elements.map(renderOverlay)}
      </div>
    </div>
    <footer class="status-bar">
      <span class="mono"
        >${element ? (decision?.url ?? element.url ?? element.text) : "Point at a link to see its URL."}</span
      >
      ${decision && html`<span>${decision.followed ? "Followed" : "Not followed"}: ${decision.reason}</span>`}
    </footer>`;
}
