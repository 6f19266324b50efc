/** Editors for JavaScript and JSON. The Tab key moves the focus, as in any other field. */

import { formatJson } from "../format.js";
import { basicSetup, EditorView, javascript } from "../vendor/codemirror.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";

/** @param {{label: string, value: string, onChange: (text: string) => void}} props */
export function CodeEditor({ label, value: rawValue, onChange }) {
  // CodeMirror normalizes line endings to LF, and would report that as an edit.
  const value = rawValue.replace(/\r\n?/g, "\n");
  const containerRef = useRef(/** @type {HTMLElement | null} */ (null));
  const view = useRef(/** @type {EditorView | null} */ (null));
  const latestProps = useRef({ value, onChange });
  latestProps.current = { value, onChange };

  useLayoutEffect(() => {
    const updateListener = EditorView.updateListener.of(({ docChanged, state }) => {
      const text = state.doc.toString();
      if (docChanged && text !== latestProps.current.value) latestProps.current.onChange(text);
    });
    view.current = new EditorView({
      doc: value,
      parent: containerRef.current ?? undefined,
      extensions: [
        basicSetup,
        javascript(),
        EditorView.lineWrapping,
        updateListener,
        EditorView.contentAttributes.of({ "aria-label": label }),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && editor.state.doc.toString() !== value) {
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value } });
    }
  }, [value]);

  return html`<div class="code-editor" ref=${containerRef}></div>`;
}

/**
 * Calls `onChange` only for valid JSON. `onParseError` receives the error message, or null once
 * the text is valid.
 * @param {{label: string, value: unknown, requiresObject?: boolean, onChange: (value: any) => void,
 *   onParseError: (message: string | null) => void}} props
 */
export function JsonEditor({ label, value, requiresObject, onChange, onParseError }) {
  const [text, setText] = useState(value === undefined ? "" : formatJson(value));
  useLayoutEffect(() => () => onParseError(null), []);
  const handleChange = (/** @type {string} */ newText) => {
    setText(newText);
    try {
      const parsed = newText.trim() ? JSON.parse(newText) : undefined;
      if (requiresObject && parsed?.constructor !== Object)
        return onParseError("should be a JSON object");
      onParseError(null);
      onChange(parsed);
    } catch (error) {
      onParseError(`is not valid JSON: ${/** @type {Error} */ (error).message}`);
    }
  };
  return html`<${CodeEditor} label=${label} value=${text} onChange=${handleChange} />`;
}
