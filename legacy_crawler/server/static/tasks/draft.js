/** The state of a task that is being edited: its unsaved changes and its validation errors. */

import { requestJson } from "../api.js";
import { useLoad } from "../hooks.js";
import { useRef, useState } from "../vendor/preact.js";
import { applyChanges } from "./values.js";

/** The id of an imported task that has not been saved yet. */
export const NEW_TASK_ID = "new";
const DEBOUNCE_MS = 350;

/** @typedef {{name: string, input: JsonObject}} TaskContent */
/** @typedef {{input: JsonObject, validationErrors: ValidationError[]}} ValidationResult */
/** @typedef {ReturnType<typeof useDraft>} Draft */

/** Keyed by task id, so that edits persist across navigation. @type {Map<string, TaskContent>} */
export const unsavedDrafts = new Map();

/**
 * @param {JsonObject} input
 * @param {string | null} taskId
 * @param {boolean} isThorough
 * @returns {Promise<ValidationResult>}
 */
async function validateTask(input, taskId, isThorough) {
  const { problems: errors, warnings } = await requestJson(
    "POST",
    `/console/check?thorough=${isThorough}`,
    { input, taskId },
  );
  const flaggedWarnings = warnings.map((/** @type {ValidationError} */ warning) => ({
    ...warning,
    isWarning: true,
  }));
  return { input, validationErrors: [...errors, ...flaggedWarnings] };
}

/**
 * Return the errors of the fields that have not changed since `validation`.
 * @param {ValidationResult | undefined} validation
 * @param {JsonObject} input
 */
function filterCurrentErrors(validation, input) {
  return (validation?.validationErrors ?? []).filter(({ field }) => {
    const [name] = field.split(/[.[]/);
    return validation?.input[name] === input[name];
  });
}

/** @param {string} id @param {TaskContent} stored */
export function useDraft(id, stored) {
  const taskId = id === NEW_TASK_ID ? null : id;
  const [content, setContent] = useState(unsavedDrafts.get(id) ?? stored);
  const latestContent = useRef(content);
  const [browserValidation, setBrowserValidation] = useState(
    /** @type {ValidationResult | undefined} */ (undefined),
  );
  const [parseErrors, setParseErrors] = useState(/** @type {Record<string, string>} */ ({}));
  const { name, input } = content;
  const schemaValidation = useLoad(() => validateTask(input, taskId, false), [input], {
    delayMs: DEBOUNCE_MS,
  });

  const allErrors = [
    ...Object.entries(parseErrors).map(([field, message]) => ({ field, message })),
    ...filterCurrentErrors(schemaValidation.value, input),
    ...filterCurrentErrors(browserValidation, input),
  ];
  /** @type {ValidationError[]} */
  const validationErrors = [
    ...new Map(allErrors.map((error) => [error.field + error.message, error])).values(),
  ];

  /** @param {TaskContent} next */
  function replaceContent(next) {
    latestContent.current = next;
    setContent(next);
  }

  /** @param {Partial<TaskContent>} changes */
  function updateContent(changes) {
    replaceContent({ ...latestContent.current, ...changes });
    unsavedDrafts.set(id, latestContent.current);
  }

  return {
    taskId,
    name,
    input,
    validationErrors,
    isUnsaved: unsavedDrafts.has(id),
    updateContent,
    /** For asynchronous code, in which `input` may be stale. */
    getLatestInput: () => latestContent.current.input,
    /** @param {JsonObject} changes */
    setFields: (changes) =>
      updateContent({ input: applyChanges(latestContent.current.input, changes) }),
    /**
     * Record the JSON parse error of `field`, or clear it if `message` is null.
     * @param {string} field
     * @param {string | null} message
     */
    setParseError: (field, message) =>
      setParseErrors((previous) => applyChanges(previous, { [field]: message ?? undefined })),

    /** @returns {Promise<SavedTask>} */
    async saveTask() {
      if (Object.keys(parseErrors).length)
        throw new Error("The task contains invalid JSON. Fix it before saving.");
      const submitted = latestContent.current;
      const task = await requestJson(
        taskId ? "PUT" : "POST",
        `/v2/actor-tasks${taskId ? `/${taskId}` : ""}`,
        submitted,
      );
      if (latestContent.current === submitted) {
        unsavedDrafts.delete(id);
        // The server's copy has its secrets masked.
        replaceContent({ name: task.name, input: task.input });
      }
      return task;
    },

    /**
     * Also validate the functions and selectors, in a browser. Return whether the task can run.
     * @param {string} savedId
     */
    async validateInBrowser(savedId) {
      const validation = await validateTask(latestContent.current.input, savedId, true);
      setBrowserValidation(validation);
      return validation.validationErrors.every(({ isWarning }) => isWarning);
    },
  };
}
