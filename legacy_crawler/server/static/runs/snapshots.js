/** The screenshots and HTML that a run's page function saved. */

import { buildAuthenticatedUrl, requestJson, sendRequest } from "../api.js";
import { Dialog } from "../components/dialog.js";
import { SegmentedControl } from "../components/navigation.js";
import { EmptyState, renderLoadState } from "../components/states.js";
import { useLoad } from "../hooks.js";
import { html, useState } from "../vendor/preact.js";

const PAGE_SIZE = 12;

/** @param {{run: RunObject}} props */
export function SnapshotsView({ run }) {
  const basePath = `/console/runs/${run.id}/snapshots`;
  const [offset, setOffset] = useState(0);
  const [selectedSnapshot, setSelectedSnapshot] = useState(/** @type {JsonObject | null} */ (null));
  // Request PAGE_SIZE + 1 snapshots to detect whether there is a next page.
  const fetchSnapshots = () =>
    requestJson("GET", `${basePath}?offset=${offset}&limit=${PAGE_SIZE + 1}`);
  const snapshots = useLoad(fetchSnapshots, [offset], {
    refreshMs: run.isStatusMessageTerminal ? 0 : 3000,
  });

  const renderThumbnail = (/** @type {JsonObject} */ snapshot) =>
    html`<button
      key=${snapshot.position}
      class="card"
      onClick=${() => setSelectedSnapshot(snapshot)}
    >
      <${Screenshot} path="${basePath}/${snapshot.position}" />
      <strong>${snapshot.name || "Snapshot"}</strong>
      <span class="muted">${snapshot.url}</span>
    </button>`;

  return renderLoadState(snapshots, (/** @type {JsonObject[]} */ loaded) => {
    if (!loaded.length) {
      return html`<${EmptyState}
        title="No snapshots"
        hint=${html`Call <code>context.saveSnapshot()</code> in the page function to save a page's screenshot and HTML.`}
      />`;
    }
    return html`<div class="gallery">${loaded.slice(0, PAGE_SIZE).map(renderThumbnail)}</div>
      ${
        (offset > 0 || loaded.length > PAGE_SIZE) &&
        html`<nav class="pagination row" aria-label="Pages">
          <button disabled=${!offset} onClick=${() => setOffset(offset - PAGE_SIZE)}>
            Previous
          </button>
          <button
            disabled=${loaded.length <= PAGE_SIZE}
            onClick=${() => setOffset(offset + PAGE_SIZE)}
          >
            Next
          </button>
        </nav>`
      }
      ${
        selectedSnapshot &&
        html`<${SnapshotDialog}
          title=${selectedSnapshot.name || selectedSnapshot.url}
          path="${basePath}/${selectedSnapshot.position}"
          onClose=${() => setSelectedSnapshot(null)}
        />`
      }`;
  });
}

/** @param {{path: string}} props */
function Screenshot({ path }) {
  const [isMissing, setMissing] = useState(false);
  if (isMissing)
    return html`<span class="screenshot missing">No screenshot: the page was not rendered</span>`;
  return html`<img
    class="screenshot"
    alt=""
    src=${buildAuthenticatedUrl(`${path}.png`)}
    onError=${() => setMissing(true)}
  />`;
}

/** @param {{title: string, path: string, onClose: () => void}} props */
function SnapshotDialog({ title, path, onClose }) {
  const [format, setFormat] = useState("screenshot");
  const source = useLoad(async () => (await sendRequest("GET", `${path}.html`)).text(), []);
  return html`<${Dialog} title=${title} isWide onClose=${onClose}>
    <${SegmentedControl}
      label="Part"
      value=${format}
      options=${{ screenshot: "Screenshot", source: "HTML source" }}
      onChange=${setFormat}
    />
    ${
      format === "screenshot"
        ? html`<${Screenshot} path=${path} />`
        : renderLoadState(source, (text) => html`<pre tabindex="0">${text}</pre>`)
    }
  <//>`;
}
