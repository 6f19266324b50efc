/** The tail of a run's log, polled for new lines. */

import { buildAuthenticatedUrl, requestJson } from "../api.js";
import { EmptyState, renderLoadState } from "../components/states.js";
import { useLoad } from "../hooks.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";

const MAX_LINES = 2000;

/** @param {{run: RunObject}} props */
export function LogView({ run }) {
  const logTail = useRef({ after: 0, lines: /** @type {string[]} */ ([]) });
  async function fetchNewLines() {
    const previous = logTail.current;
    const { text, after } = await requestJson(
      "GET",
      `/console/runs/${run.id}/log?after=${previous.after}`,
    );
    if (text)
      logTail.current = {
        after,
        lines: [...previous.lines, ...text.trimEnd().split("\n")].slice(-MAX_LINES),
      };
    return logTail.current.lines;
  }
  const log = useLoad(fetchNewLines, [], { refreshMs: run.isStatusMessageTerminal ? 3000 : 1000 });
  return renderLoadState(log, (lines) => {
    if (!lines.length)
      return html`<${EmptyState} title="The log is empty" hint="It begins when the crawl does." />`;
    return html`<section class="card">
      <h2>
        Latest lines
        <a
          class="button"
          download="${run.id}.log"
          href=${buildAuthenticatedUrl(`/v2/actor-runs/${run.id}/log`)}
          >Download the whole log</a
        >
      </h2>
      <${LogLines} lines=${lines} />
    </section>`;
  });
}

/**
 * Scrolls to the last line on each update, unless the user has scrolled up.
 * @param {{lines: string[]}} props
 */
function LogLines({ lines }) {
  const containerRef = useRef(/** @type {HTMLElement | null} */ (null));
  const element = containerRef.current;
  const isAtEnd = !element || element.scrollHeight - element.scrollTop - element.clientHeight < 20;
  useLayoutEffect(() => {
    if (isAtEnd) containerRef.current?.scrollTo(0, containerRef.current.scrollHeight);
  }, [lines]);
  const getLogLevel = (/** @type {string} */ line) =>
    /\b(ERROR|WARN)/.exec(line.slice(0, 100))?.[1].toLowerCase();
  return html`<pre ref=${containerRef} tabindex="0" aria-label="Log">
${lines.map((line) => html`<div data-level=${getLogLevel(line)}>${line}</div>`)}</pre>`;
}
