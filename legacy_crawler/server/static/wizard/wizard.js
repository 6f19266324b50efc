/** The rules wizard: edits a level's rules through clicks on its sample page. */

import { SegmentedControl } from "../components/navigation.js";
import {
  EmptyState,
  ErrorNotice,
  LoadingIndicator,
  ValidationErrorList,
} from "../components/states.js";
import { formatQuantity } from "../format.js";
import { useAction } from "../hooks.js";
import { filterErrorsByPath, omitIfEmpty, parseBoolean, toArray } from "../tasks/values.js";
import { html, useRef, useState } from "../vendor/preact.js";
import { DataPanel } from "./data_panel.js";
import { buildPageFunction, parseExtractionConfig, toggleField } from "./extraction.js";
import { LevelBar } from "./level_bar.js";
import { getLevels, updateLevel } from "./levels.js";
import { OptionsSection } from "./options.js";
import { PatternsSection } from "./patterns.js";
import { PositionsSection } from "./positions.js";
import { useSample } from "./sample.js";
import { SampleScreenshot } from "./sample_screenshot.js";

/** @typedef {import("../tasks/draft.js").Draft} Draft */

const MODES = {
  positions: "Select links",
  patterns: "Suggest patterns",
  follow: "Follow a link",
  data: "Pick data",
};
/** @type {Record<string, string>} */
const HINTS = {
  positions: "Click a link to select it, and a second one like it to get them all.",
  patterns: "Click a link to see patterns for its text and its URL.",
  follow: "Click a link to open it as the next level's sample page.",
  data: "Click a text or an image to make it a column of the results.",
};

/** @param {{draft: Draft, schema: JsonObject}} props */
export function RulesWizard({ draft, schema }) {
  const levels = getLevels(draft.input);
  const [selectedIndex, setSelectedIndex] = useState(0);
  const index = Math.min(selectedIndex, levels.length - 1);
  const level = levels[index];
  const [mode, setMode] = useState("positions");
  const [clickedLink, setClickedLink] = useState(/** @type {SampleElement | null} */ (null));
  const sample = useSample(draft, index);
  const { page, evaluation } = sample;
  const clickAction = useAction();
  const clickQueue = useRef(Promise.resolve());
  /** The selector of each element that was picked as data. */
  const selectors = useRef(/** @type {WeakMap<SampleElement, string>} */ (new WeakMap()));
  const onLevelChange = (/** @type {JsonObject} */ changes) => updateLevel(draft, index, changes);
  const openSampleUrl = (/** @type {string} */ url) =>
    url === sample.url ? sample.pageState.reload() : onLevelChange({ pageUrl: url || undefined });

  /** @type {Record<string, (element: SampleElement, elementIndex: number) => unknown>} */
  const clickHandlers = {
    async positions(element, elementIndex) {
      setClickedLink(element);
      // An element that is not a link needs `simulateClick`, unless `urlFromOnclick` is set.
      const currentLevel = getLevels(draft.getLatestInput())[index];
      const requiredOptions =
        element.kind === "link" || parseBoolean(currentLevel.urlFromOnclick)
          ? {}
          : { simulateClick: true };
      const positions = await sample.querySamplePage("positions", {
        element: elementIndex,
        rules: { ...currentLevel, ...requiredOptions },
      });
      onLevelChange({ ...requiredOptions, positions: omitIfEmpty(positions) });
    },
    patterns: setClickedLink,
    follow(element, elementIndex) {
      const url =
        evaluation?.verdicts.find((decision) => decision.element === elementIndex)?.url ||
        element.url;
      if (!url?.startsWith("http"))
        throw new Error("This element has no HTTP URL. Add a level, and type its page's URL.");
      updateLevel(draft, index + 1, { pageUrl: url });
      setSelectedIndex(index + 1);
      setMode("positions");
    },
    async data(element, elementIndex) {
      const selector = await sample.querySamplePage("selector", { element: elementIndex });
      const config = parseExtractionConfig(draft.getLatestInput());
      selectors.current.set(element, selector);
      if (config)
        draft.setFields({
          pageFunction: buildPageFunction(toggleField(config, selector, index + 1)),
        });
    },
  };
  /**
   * Each click depends on the result of the previous one, so they are serialized.
   * @param {number} elementIndex
   */
  const enqueueClick = (elementIndex) => {
    clickQueue.current = clickQueue.current.then(() =>
      clickAction.execute(
        async () => page && clickHandlers[mode](page.elements[elementIndex], elementIndex),
      ),
    );
  };

  const pickedSelectors = Object.values(parseExtractionConfig(draft.input)?.fields ?? {});
  const isColumn = (/** @type {SampleElement} */ element) =>
    pickedSelectors.includes(selectors.current.get(element) ?? "");
  const selectedIndexes = new Set([
    ...toArray(level.positions).flatMap((position) => evaluation?.positions[position] ?? []),
    ...(page?.elements.flatMap((element, elementIndex) =>
      isColumn(element) ? [elementIndex] : [],
    ) ?? []),
  ]);
  const selectableKinds = ["link", "control", ...(mode === "data" ? ["content"] : [])];
  const path = `crawlingRules.levels[${index}]`;
  const validationErrors = filterErrorsByPath(draft.validationErrors, "crawlingRules");
  const levelErrors = filterErrorsByPath(validationErrors, path);
  const sectionProps = { level, onLevelChange, fieldSchemas: schema.$defs.Level.properties };

  return html`
    <${LevelBar} draft=${draft} index=${index} onSelect=${setSelectedIndex} />
    <${ValidationErrorList}
      validationErrors=${validationErrors.filter((error) => !levelErrors.includes(error))}
      basePath="crawlingRules"
    />
    <div class="wizard">
      <section class="card browser">
        <${AddressBar} key="${index} ${sample.url}" url=${sample.url} onOpen=${openSampleUrl} />
        <div class="row wrap toolbar">
          <${SegmentedControl}
            label="What a click does"
            value=${mode}
            options=${MODES}
            onChange=${setMode}
          />
          <span class="muted">${HINTS[mode]}</span>
        </div>
        <${ErrorNotice} error=${sample.pageState.error} onRetry=${sample.pageState.reload} />
        <${ErrorNotice} error=${clickAction.error ?? sample.evaluationError} />
        ${
          page &&
          html`<${SampleScreenshot}
            key=${page.id}
            page=${page}
            evaluation=${evaluation}
            selectableKinds=${selectableKinds}
            selectedIndexes=${selectedIndexes}
            onPick=${enqueueClick}
          />`
        }
        ${
          !page &&
          sample.url &&
          !sample.pageState.error &&
          html`<${LoadingIndicator}>Opening the page in the crawler's browser…<//>`
        }
        ${
          !sample.url &&
          html`<${EmptyState}
            title="This level has no sample page"
            hint="Type the URL of a page of this level above. Or go to the level before, choose Follow a link, and click one."
          />`
        }
      </section>
      <aside class="card panel">
        <${LevelSummary} page=${page} evaluation=${evaluation} index=${index} />
        <${ValidationErrorList} validationErrors=${levelErrors} basePath=${path} />
        ${
          mode === "data"
            ? html`<${DataPanel} draft=${draft} />`
            : html`<${PositionsSection} ...${sectionProps} evaluation=${evaluation} />
                <${PatternsSection}
                  key=${index}
                  ...${sectionProps}
                  clickedLink=${clickedLink && page?.elements.includes(clickedLink) ? clickedLink : null}
                  pageUrl=${page?.url}
                />
                <${OptionsSection} key="options ${index}" ...${sectionProps} />`
        }
      </aside>
    </div>
  `;
}

/** @param {{url: string, onOpen: (url: string) => void}} props */
function AddressBar({ url, onOpen }) {
  const handleSubmit = (/** @type {SubmitEvent & {currentTarget: HTMLFormElement}} */ event) => {
    event.preventDefault();
    onOpen(`${new FormData(event.currentTarget).get("url")}`.trim());
  };
  return html`<form class="row toolbar" onSubmit=${handleSubmit}>
    <input
      name="url"
      type="url"
      class="grow mono"
      aria-label="Page URL"
      placeholder="The URL of a sample page"
      defaultValue=${url}
    />
    <button>Open</button>
  </form>`;
}

/** @param {{page: SamplePage | null, evaluation: LinkEvaluation | null, index: number}} props */
function LevelSummary({ page, evaluation, index }) {
  const followed = evaluation?.verdicts.filter((decision) => decision.followed) ?? [];
  const hiddenCount = followed.filter(({ element }) => element === null).length;
  const sourceLevel = evaluation?.rulesOfLevel;
  const notes = [
    sourceLevel &&
      sourceLevel !== index + 1 &&
      `This level has no rules of its own, so it takes those of level ${sourceLevel}.`,
    hiddenCount > 0 && `Of these, ${hiddenCount} cannot be seen in the screenshot.`,
    page?.isCut && "The screenshot shows only the top of this long page.",
    ...(evaluation?.notes ?? []),
  ];
  return html`<section>
    <h2>
      ${`Level ${index + 1}`}
      ${
        evaluation &&
        html`<span class="badge ${followed.length ? "success" : ""}" role="status"
          >${formatQuantity(followed.length, "link")} followed</span
        >`
      }
    </h2>
    ${notes.filter(Boolean).map((note) => html`<p class="muted">${note}</p>`)}
  </section>`;
}
