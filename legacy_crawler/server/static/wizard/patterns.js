/** A level's text and URL patterns, typed or selected from the suggestions for a clicked link. */

import { CommitOnChangeInput } from "../components/commit_on_change_input.js";
import { omitIfEmpty } from "../tasks/values.js";
import { html } from "../vendor/preact.js";
import { parsePatterns, togglePattern } from "./levels.js";
import { suggestPatterns } from "./suggestions.js";

const TITLES = {
  followText: "Follow if the text is",
  followUrl: "Follow if the URL has",
  skipText: "Skip if the text is",
  skipUrl: "Skip if the URL has",
};

/**
 * @param {{level: JsonObject, onLevelChange: (changes: JsonObject) => void,
 *   fieldSchemas: JsonObject, clickedLink: SampleElement | null, pageUrl: string}} props
 */
export function PatternsSection({ level, onLevelChange, fieldSchemas, clickedLink, pageUrl }) {
  const renderSuggestion = (/** @type {{kind: string, pattern: string}} */ { kind, pattern }) => {
    const kindLabel = kind === "Text" ? "text" : "URL";
    const renderToggleButton = (/** @type {string} */ actionLabel, /** @type {string} */ key) =>
      html`<button
        aria-label="${actionLabel} ${kindLabel} ${pattern}"
        aria-pressed=${parsePatterns(level[key]).includes(pattern)}
        onClick=${() => onLevelChange(togglePattern(level, key, pattern))}
      >
        ${actionLabel}
      </button>`;
    return html`<li class="row">
      <span class="muted">${kindLabel}</span><code class="grow" title=${pattern}>${pattern}</code>
      <div class="segmented-control">
        ${renderToggleButton("Follow", `follow${kind}`)}${renderToggleButton("Skip", `skip${kind}`)}
      </div>
    </li>`;
  };

  const renderPatternField = (/** @type {[string, string]} */ [key, title]) =>
    html`<label class="inline-field" title=${fieldSchemas[key].description}>
      ${title}
      <${CommitOnChangeInput}
        class="mono"
        value=${parsePatterns(level[key]).join("; ")}
        onCommit=${(/** @type {string} */ text) => onLevelChange({ [key]: omitIfEmpty(parsePatterns(text)) })}
      />
    </label>`;

  const suggestions = clickedLink ? suggestPatterns(clickedLink, pageUrl) : [];
  return html`<section>
    <h3>Patterns</h3>
    ${
      suggestions.length > 0 &&
      html`<ul class="suggestions" aria-label="Suggested patterns">
        ${suggestions.map(renderSuggestion)}
      </ul>`
    }
    ${Object.entries(TITLES).map(renderPatternField)}
    <p class="muted">Put <code>;</code> between patterns. <code>*</code> stands for any text.</p>
  </section>`;
}
