/** Tells the uncaught exceptions of the task's callbacks from those of the site's own scripts. */

import { formatError, formatPosition } from "../core/user_code.js";

const TASK_FRAME = /^ +at .*\btask:\/\/.*/m;
const LISTENER_FRAME = /^ +at HTML\w+\.[^]*^ +at .*\btask:\/\//m;
const NativeError = Error;

/**
 * A site's listener runs on top of the task's code that dispatched the event. Its exception does
 * not unwind that code, so the task's frame is still on the stack when it is reported.
 * @param {ErrorEvent} event @param {string} currentStack
 */
function isTaskException({ error, filename }, currentStack) {
  const frame = TASK_FRAME.exec(error?.stack ?? "");
  return filename?.startsWith("task://") || (!!frame && !currentStack.includes(frame[0]));
}

/** @param {any} reason */
function isTaskRejection(reason) {
  const stack = `${reason?.stack}`;
  const frame = TASK_FRAME.exec(stack);
  return !!frame && !LISTENER_FRAME.test(stack.slice(0, frame.index + frame[0].length));
}

/** Call it before the page's scripts run. @param {(error: string) => void} onError */
export function observeTaskErrors(onError) {
  window.addEventListener("error", (event) => {
    if (!isTaskException(event, `${new NativeError().stack}`)) return;
    const { error, filename, lineno, colno } = event;
    const position = error?.stack ? "" : formatPosition(`${filename}:${lineno}:${colno}`);
    onError(formatError(error) + position);
  });
  window.addEventListener("unhandledrejection", ({ reason }) => {
    if (isTaskRejection(reason)) onError(formatError(reason));
  });
}
