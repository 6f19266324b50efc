/** A level's boolean options, label and URL transformation. */

import { createValueHandler, FunctionInput } from "../tasks/inputs.js";
import { parseBoolean } from "../tasks/values.js";
import { html } from "../vendor/preact.js";

const BOOLEAN_OPTIONS = {
  useForNextLevels: "Use these rules for the next levels",
  followInternal: "Follow all internal links",
  followExternal: "Follow all external links",
  simulateClick: "Simulate a user's click",
  simulateScroll: "Scroll to the end of the page",
  urlFromOnclick: "Take the URL from onclick",
};

/**
 * @param {{level: JsonObject, onLevelChange: (changes: JsonObject) => void,
 *   fieldSchemas: JsonObject}} props
 */
export function OptionsSection({ level, onLevelChange, fieldSchemas }) {
  const renderCheckbox = (/** @type {[string, string]} */ [key, title]) =>
    html`<label class="row" title=${fieldSchemas[key].description}>
      <input
        type="checkbox"
        checked=${parseBoolean(level[key])}
        onChange=${() => onLevelChange({ [key]: parseBoolean(level[key]) ? undefined : true })}
      />${title}
    </label>`;
  return html`<section>
      <h3>Options</h3>
      ${Object.entries(BOOLEAN_OPTIONS).map(renderCheckbox)}
      <label class="inline-field" title=${fieldSchemas.label.description}>
        Label the found pages
        <input
          class="mono"
          value=${level.label ?? ""}
          onInput=${createValueHandler((label) => onLevelChange({ label: label || undefined }))}
        />
      </label>
    </section>
    <section>
      <h3>URL transformation</h3>
      <p class="muted">${fieldSchemas.urlTransformation.description}</p>
      <${FunctionInput}
        path="urlTransformation"
        label="URL transformation"
        value=${level.urlTransformation ?? undefined}
        onChange=${(/** @type {unknown} */ urlTransformation) => onLevelChange({ urlTransformation })}
      />
    </section>`;
}
