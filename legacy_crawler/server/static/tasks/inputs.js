/** An input for each value type. Each passes `undefined` to `onChange` for the default value. */

import { CodeEditor, JsonEditor } from "../components/code_editor.js";
import { formatLabel } from "../format.js";
import { html, useState } from "../vendor/preact.js";
import { applyChanges, omitIfEmpty, parseBoolean, toArray, toEntries } from "./values.js";

/**
 * @typedef {{draft: import("./draft.js").Draft, path: string, label: string, schema: JsonObject,
 *   value: any, onChange: (value: unknown) => void}} InputProps
 */

const MAX_ROWS = 200;
/** @type {Record<string, string>} */
const TEMPLATES = {
  pageFunction:
    "function pageFunction(context) {\n  const $ = context.jQuery;\n  return { title: $('title').text() };\n}\n",
  interceptRequest: "function interceptRequest(context, newRequest) {\n  return newRequest;\n}\n",
  urlTransformation: "function urlTransformation(url, element) {\n  return url;\n}\n",
  workers:
    "export default {\n  async html(page, context, next) {\n    return next(page);\n  },\n};\n",
};
/**
 * Per field: the key's label, the value's label and an example value.
 * @type {Record<string, string[]>}
 */
const ENTRY_LABELS = {
  startUrls: ["Label", "URL", "https://shop.example.com/"],
  crawlPurls: ["Label", "Pseudo-URL", "https://shop.example.com/product/[\\d+]"],
  customHttpHeaders: ["Name", "Header", "Value"],
};
/** @type {Record<string, string>} */
const EXAMPLES = {
  cookies: '[{"name": "currency", "value": "EUR", "domain": "shop.example.com"}]',
  urlRewrites: '[{"host": "ads.example.net", "action": "IGNORE"}]',
};

/**
 * Return `schema` with each `$ref` inlined, and each `anyOf` reduced to its first, non-null type.
 * @param {JsonObject} schema
 * @param {JsonObject} root
 * @returns {JsonObject}
 */
export function resolveSchema(schema, root) {
  const { anyOf, $ref, ...ownKeywords } = schema;
  const baseSchema = $ref ? root.$defs[$ref.replace(/.*\//, "")] : anyOf?.[0];
  const merged = { ...(baseSchema && resolveSchema(baseSchema, root)), ...ownKeywords };
  if (!ownKeywords.properties) return merged;
  const members = Object.entries(ownKeywords.properties).map(([name, member]) => [
    name,
    resolveSchema(member, root),
  ]);
  return { ...merged, properties: Object.fromEntries(members) };
}

/**
 * Return the input component for a field, or `JsonInput` if that component cannot display `value`.
 * @param {string} name @param {JsonObject} schema @param {unknown} value
 */
export function selectInputComponent(name, schema, value) {
  const isPrimitive = (/** @type {unknown} */ item) => typeof item !== "object";
  if (name in ENTRY_LABELS) {
    const entries = toEntries(value);
    const isEditableAsRows =
      entries.length <= MAX_ROWS &&
      entries.every((entry) => "value" in entry && isPrimitive(entry.value));
    return isEditableAsRows ? EntriesInput : JsonInput;
  }
  if (name === "workers") return toArray(value).every(isPrimitive) ? WorkersInput : JsonInput;
  if (schema.items?.type === "string")
    return toArray(value).every(isPrimitive) ? LinesInput : JsonInput;
  if (!isPrimitive(value)) return JsonInput;
  if (name in TEMPLATES) return FunctionInput;
  if (schema.enum) return EnumInput;
  return (
    { boolean: SwitchInput, integer: TextInput, number: TextInput, string: TextInput }[
      /** @type {"string"} */ (schema.type)
    ] ?? JsonInput
  );
}

/** @param {(value: string) => void} onValue */
export const createValueHandler = (onValue) => (/** @type {any} */ event) =>
  onValue(event.target.value);

/** @param {Pick<InputProps, "path" | "schema" | "value" | "onChange">} props */
export function SwitchInput({ path, schema, value, onChange }) {
  const checked = parseBoolean(value ?? schema.default);
  const toggleValue = () => onChange(checked === schema.default ? !checked : undefined);
  return html`<input
    id=${path}
    aria-describedby="${path}-help"
    type="checkbox"
    role="switch"
    checked=${checked}
    onChange=${toggleValue}
  />`;
}

/** @param {InputProps} props */
function TextInput({ path, schema, value, onChange }) {
  const isNumber = schema.type !== "string";
  const parseText = (/** @type {string} */ text) =>
    isNumber && `${Number(text)}` === text ? Number(text) : text || undefined;
  const isDuration = /Timeout$|^randomWait/.test(path);
  return html`<div class="row">
    <input
      id=${path}
      aria-describedby="${path}-help"
      class=${isNumber ? "narrow" : "grow mono"}
      inputmode=${isNumber ? "decimal" : null}
      placeholder=${schema.default ?? (isNumber ? "No limit" : "")}
      value=${value ?? ""}
      onInput=${createValueHandler((text) => onChange(parseText(text)))}
    />
    ${isDuration && html`<span class="muted">ms</span>`}
  </div>`;
}

/** @param {InputProps} props */
function EnumInput({ path, schema, value, onChange }) {
  const selected = `${value ?? ""}`.trim().toUpperCase();
  return html`<select
    id=${path}
    aria-describedby="${path}-help"
    value=${selected}
    onChange=${createValueHandler((name) => onChange(name || undefined))}
  >
    <option value="">
      Default${schema.default && ` (${formatLabel(schema.default).toLowerCase()})`}
    </option>
    ${schema.enum.map((/** @type {string} */ name) => html`<option value=${name}>${formatLabel(name)}</option>`)}
  </select>`;
}

/** @param {InputProps} props */
function LinesInput({ path, value, onChange }) {
  const [rawText, setRawText] = useState("");
  const splitLines = (/** @type {string} */ text) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const stored = toArray(value).join("\n");
  const handleInput = (/** @type {string} */ text) => {
    setRawText(text);
    onChange(omitIfEmpty(splitLines(text)));
  };
  return html`<textarea
    id=${path}
    aria-describedby="${path}-help"
    class="mono"
    placeholder="One on each line"
    value=${splitLines(rawText).join("\n") === stored ? rawText : stored}
    onInput=${createValueHandler(handleInput)}
  ></textarea>`;
}

/** @param {InputProps} props */
function EntriesInput({ path, value, onChange }) {
  const [keyLabel, valueLabel, exampleValue] = ENTRY_LABELS[path];
  const entries = toEntries(value);
  const updateEntry = (/** @type {number} */ index, /** @type {JsonObject} */ changes) =>
    onChange(entries.with(index, applyChanges(entries[index], changes)));
  const rows = entries.map(
    (entry, index) =>
      html`<div class="row">
        <input
          class="narrow"
          aria-label="${keyLabel} ${index + 1}"
          placeholder=${keyLabel}
          value=${entry.key ?? ""}
          onInput=${createValueHandler((key) => updateEntry(index, { key: key || undefined }))}
        />
        <input
          class="grow mono"
          aria-label="${valueLabel} ${index + 1}"
          placeholder=${exampleValue}
          value=${entry.value}
          onInput=${createValueHandler((text) => updateEntry(index, { value: text }))}
        />
        <button
          class="ghost icon"
          aria-label="Remove ${valueLabel} ${index + 1}"
          onClick=${() => onChange(omitIfEmpty(entries.toSpliced(index, 1)))}
        >
          ×
        </button>
      </div>`,
  );
  return html`${rows}<button onClick=${() => onChange([...entries, { value: "" }])}>
      Add ${valueLabel.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}
    </button>`;
}

/** @param {Pick<InputProps, "path" | "label" | "value" | "onChange">} props */
export function FunctionInput({ path, label, value, onChange }) {
  if (value === undefined)
    return html`<button onClick=${() => onChange(TEMPLATES[path])}>Write a function</button>`;
  return html`<${CodeEditor} label=${label} value=${`${value}`} onChange=${onChange} />
    <button class="ghost" onClick=${() => onChange(undefined)}>Remove the function</button>`;
}

/** @param {InputProps} props */
function WorkersInput({ path, value, onChange }) {
  const workers = toArray(value);
  const editors = workers.map(
    (source, index) =>
      html`<${CodeEditor}
          label="Worker ${index + 1}"
          value=${`${source}`}
          onChange=${(/** @type {string} */ text) => onChange(workers.with(index, text))}
        />
        <button class="ghost" onClick=${() => onChange(workers.toSpliced(index, 1))}>
          Remove worker ${index + 1}
        </button>`,
  );
  const setEnabled = (/** @type {unknown} */ isEnabled) => onChange(isEnabled ? [] : undefined);
  return html`<${SwitchInput}
      path=${path}
      schema=${{ default: false }}
      value=${value !== undefined}
      onChange=${setEnabled}
    />
    ${editors}${
      value &&
      html`<button onClick=${() => onChange([...workers, TEMPLATES.workers])}>Add a worker</button>`
    }`;
}

/** @param {InputProps} props */
function JsonInput({ draft, path, label, value, onChange }) {
  const onParseError = (/** @type {string | null} */ message) => draft.setParseError(path, message);
  return html`<${JsonEditor}
      label=${label}
      value=${value}
      onChange=${onChange}
      onParseError=${onParseError}
    />
    <p class="muted">JSON${path in EXAMPLES && html`, such as <code>${EXAMPLES[path]}</code>`}</p>`;
}
