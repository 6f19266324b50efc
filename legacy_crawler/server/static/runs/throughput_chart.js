/** A run's throughput over time, in pages per second. */

import { formatDuration } from "../format.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
import { uPlot } from "../vendor/uplot.js";

const HEIGHT_PX = 124;

/** @param {{run: RunObject}} props */
export function ThroughputChart({ run }) {
  const { pace: samples } = run;
  const [startSeconds, startPages] = samples[0] ?? [0, 0];
  const [endSeconds, endPages] = samples.at(-1) ?? [0, 0];
  const rates = samples
    .slice(1)
    .map(
      ([time, pages], index) => Math.max(pages - samples[index][1], 0) / (time - samples[index][0]),
    );
  const times = samples.map(([time]) => time - startSeconds);
  const emptyMessage = run.isStatusMessageTerminal
    ? "This run's throughput was not recorded."
    : "The chart appears once the crawl has started.";
  return html`<section class="card padded throughput">
    <h3>
      Pages per second
      ${
        rates.length > 0 &&
        html`<span class="muted"
          >${((endPages - startPages) / (endSeconds - startSeconds)).toFixed(1)} on average</span
        >`
      }
    </h3>
    ${
      rates.length
        ? html`<${Plot} data=${[times, [rates[0], ...rates]]} />`
        : html`<p class="muted">${emptyMessage}</p>`
    }
  </section>`;
}

/** @param {{data: [number[], number[]]}} props */
function Plot({ data }) {
  const containerRef = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (containerRef.current);
    const chart = (plot.current = new uPlot(buildPlotOptions(element), data, element));
    const resizeObserver = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: HEIGHT_PX }),
    );
    resizeObserver.observe(element);
    return () => {
      resizeObserver.disconnect();
      chart.destroy();
    };
  }, []);
  useLayoutEffect(() => plot.current?.setData(data), [data]);
  return html`<div ref=${containerRef} role="img" aria-label="A chart of pages per second"></div>`;
}

/** @param {HTMLElement} element @returns {uPlot.Options} */
function buildPlotOptions(element) {
  const getColor = (/** @type {string} */ name) => getComputedStyle(element).getPropertyValue(name);
  const axis = {
    stroke: getColor("--muted"),
    grid: { stroke: getColor("--border"), width: 1 },
    ticks: { show: false },
  };
  return {
    width: element.clientWidth,
    height: HEIGHT_PX,
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { range: (_plot, _min, max) => [0, max * 1.1 || 1] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: 90,
        incrs: [1, 2, 5, 10, 30, 60, 300, 900, 3600, 21_600, 86_400, 864_000],
        values: (_plot, ticks) => ticks.map(formatDuration),
      },
      { ...axis, size: 36, space: 24 },
    ],
    series: [
      {},
      {
        stroke: getColor("--accent"),
        fill: `${getColor("--accent")}1a`,
        width: 2,
        points: { show: false },
      },
    ],
  };
}
