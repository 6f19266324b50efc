/** The task as a form. Its fields, their help and their defaults come from the server's schema. */

import { ValidationErrorList } from "../components/states.js";
import { formatLabel, formatQuantity } from "../format.js";
import { html } from "../vendor/preact.js";
import { resolveSchema, selectInputComponent, SwitchInput } from "./inputs.js";
import { applyChanges, filterErrorsByPath, toArray } from "./values.js";

/** @typedef {import("./draft.js").Draft} Draft */

/**
 * A field belongs to the first section whose pattern matches its name.
 * @type {[string, RegExp][]}
 */
const SECTIONS = [
  [
    "Pages and links",
    /^(startUrls|crawlPurls|clickable|allowedClick|crawlingRules|consider|urlRewrites|ignoreRobots)/,
  ],
  ["Functions", /^(pageFunction$|interceptRequest|inject|customData)/],
  ["Limits and timeouts", /^(max(?!Infinite)|randomWait)|Timeout$/],
  ["Browser", /^(load|skipLoading|disableWeb|maxInfinite|rendering|managed)/],
  ["Proxies and cookies", /prox|^(cookies|rotate|customHttp)/i],
  ["Workers", /^workers|Selector$/],
  ["Reporting", /./],
];
const TITLES = { crawlPurls: "Pseudo-URLs", maxCrawledPagesPerSlave: "Max pages for one identity" };

/** @param {{draft: Draft, schema: JsonObject}} props */
export function TaskForm({ draft, schema }) {
  const names = Object.keys(schema.properties);
  const sections = SECTIONS.map(([title], index) => ({
    title,
    id: `section-${index}`,
    names: names.filter(
      (name) => SECTIONS.findIndex(([, pattern]) => pattern.test(name)) === index,
    ),
  }));
  const unknownFieldErrors = draft.validationErrors.filter(
    ({ field }) => !names.includes(field.split(/[.[]/)[0]),
  );
  return html`<div class="form">
    <nav aria-label="Parts of the form">
      ${sections.map(({ title, id, names }) => {
        const errors = names
          .flatMap((name) => filterErrorsByPath(draft.validationErrors, name))
          .filter(({ isWarning }) => !isWarning);
        return html`<button class="ghost" onClick=${() => document.getElementById(id)?.focus()}>
          ${title}${errors.length > 0 && html`<span class="badge error">${errors.length}</span>`}
        </button>`;
      })}
    </nav>
    <div class="stack">
      <${ValidationErrorList} validationErrors=${unknownFieldErrors} basePath="" />
      ${sections.map(
        ({ title, id, names }) =>
          html`<section class="card">
            <h2
              id=${id}
              tabindex="-1"
              onFocus=${(/** @type {any} */ event) => event.target.scrollIntoView()}
            >
              ${title}
            </h2>
            ${names.map(
              (name) =>
                html`<${FormField}
                  draft=${draft}
                  path=${name}
                  schema=${resolveSchema(schema.properties[name], schema)}
                  value=${draft.input[name] ?? undefined}
                  onChange=${(/** @type {unknown} */ value) => draft.setFields({ [name]: value })}
                />`,
            )}
          </section>`,
      )}
    </div>
  </div>`;
}

/**
 * @param {{draft: Draft, path: string, schema: JsonObject, value: any,
 *   onChange: (value: unknown) => void}} props
 */
function FormField({ draft, path, schema, value, onChange }) {
  const name = path.replace(/.*\./, "");
  const label = /** @type {JsonObject} */ (TITLES)[name] ?? formatLabel(name);
  const isObject = schema.properties && (value === undefined || value.constructor === Object);
  const Input =
    name === "crawlingRules"
      ? RulesSummary
      : isObject
        ? ObjectInput
        : selectInputComponent(name, schema, value);
  const belongsToNestedField = (/** @type {ValidationError} */ { field }) =>
    Input === ObjectInput && field.slice(path.length + 1).split("[")[0] in schema.properties;
  const validationErrors = filterErrorsByPath(draft.validationErrors, path).filter(
    (error) => !belongsToNestedField(error),
  );
  return html`<div
    class="field ${validationErrors.some(({ isWarning }) => !isWarning) ? "invalid" : ""}"
    role="group"
    aria-label=${name}
  >
    <div>
      <label for=${path}>${label}</label> <code>${name}</code>
      <p class="muted" id="${path}-help">${schema.description}</p>
    </div>
    <div class="stack">
      <${Input}
        draft=${draft}
        path=${path}
        label=${label}
        schema=${schema}
        value=${value}
        onChange=${onChange}
      />
      <${ValidationErrorList} validationErrors=${validationErrors} basePath=${path} />
    </div>
  </div>`;
}

/**
 * An optional object: a switch that adds or removes it, and its nested fields.
 * @param {import("./inputs.js").InputProps} props
 */
function ObjectInput({ draft, path, schema, value, onChange }) {
  const nestedFields = Object.entries(value ? schema.properties : {}).map(
    ([name, member]) =>
      html`<${FormField}
        draft=${draft}
        path="${path}.${name}"
        schema=${member}
        value=${value[name] ?? undefined}
        onChange=${(/** @type {unknown} */ memberValue) => onChange(applyChanges(value, { [name]: memberValue }))}
      />`,
  );
  const setEnabled = (/** @type {unknown} */ isEnabled) => onChange(isEnabled ? {} : undefined);
  return html`<${SwitchInput}
      path=${path}
      schema=${{ default: false }}
      value=${Boolean(value)}
      onChange=${setEnabled}
    />${nestedFields}`;
}

/** @param {import("./inputs.js").InputProps} props */
function RulesSummary({ draft, value }) {
  const levelCount = toArray(value?.levels).length;
  return html`<p>
    ${levelCount ? `${formatQuantity(levelCount, "level")}. ` : "No rules. "}
    <a href="#/tasks/${draft.taskId ?? "new"}/rules">Open the rules wizard</a>
  </p>`;
}
