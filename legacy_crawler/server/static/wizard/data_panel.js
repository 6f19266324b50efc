/** The columns that were picked on a sample page. */

import { CommitOnChangeInput } from "../components/commit_on_change_input.js";
import { applyChanges } from "../tasks/values.js";
import { html } from "../vendor/preact.js";
import { buildPageFunction, parseExtractionConfig, renameField } from "./extraction.js";

/** @param {{draft: import("../tasks/draft.js").Draft}} props */
export function DataPanel({ draft }) {
  const config = parseExtractionConfig(draft.input);
  if (!config) {
    return html`<section>
      <h3>Columns</h3>
      <p class="muted">
        This task has a page function or workers of its own, which picking would replace. Remove
        them in Settings to pick data here.
      </p>
    </section>`;
  }
  const saveConfig = (/** @type {import("./extraction.js").ExtractionConfig} */ next) =>
    draft.setFields({ pageFunction: buildPageFunction(next) });
  const setSelector = (/** @type {string} */ name, /** @type {string | undefined} */ selector) =>
    saveConfig({ ...config, fields: applyChanges(config.fields, { [name]: selector }) });

  const rows = Object.entries(config.fields).map(
    ([name, selector], index) =>
      html`<li class="row">
        <${CommitOnChangeInput}
          class="narrow"
          aria-label="Name of column ${index + 1}"
          value=${name}
          onCommit=${(/** @type {string} */ text) => saveConfig(renameField(config, name, text))}
        />
        <${CommitOnChangeInput}
          class="grow mono"
          aria-label="Selector of ${name}"
          value=${selector}
          onCommit=${(/** @type {string} */ text) => setSelector(name, text || undefined)}
        />
        <button
          class="ghost icon"
          aria-label="Delete column ${name}"
          onClick=${() => setSelector(name, undefined)}
        >
          ×
        </button>
      </li>`,
  );
  return html`<section>
    <h3>Columns</h3>
    ${
      rows.length
        ? html`<ol aria-label="Columns">
              ${rows}
            </ol>
            <label class="row">
              <input
                type="checkbox"
                checked=${config.needsAll}
                onChange=${() => saveConfig({ ...config, needsAll: !config.needsAll })}
              />
              Skip pages that lack a column
            </label>
            <p class="muted">
              From level ${config.fromLevel} on, each page with this data gives one row. The code is
              the task's page function.
            </p>`
        : html`<p class="muted">
            Nothing is picked yet, so the results will list only each page's URL.
          </p>`
    }
  </section>`;
}
