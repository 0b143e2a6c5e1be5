// Lines over time, and bars. The labels are outside the drawings, so they read at any width.

import { fill, make, makeSvg } from "./dom.js";

/** The time that a chart's width stands for. */
export const SPAN_SECONDS = 60;

const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/**
 * @param {string} id
 * @param {number[]} ages How many seconds ago each value was taken.
 * @param {number[][]} series
 * @param {number} [top] The top of the scale, if the values should not set it.
 */
export function plotLines(id, ages, series, top = roundUp(Math.max(1, ...series.flat()))) {
  const lines = series.map((values, index) => {
    const points = values.map((value, at) => `${-ages[at]},${-Math.min(value / top, 1)}`);
    return makeSvg("polyline", { points: points.join(" "), class: `series-${index}` });
  });
  const viewBox = `${-SPAN_SECONDS} -1 ${SPAN_SECONDS} 1`;
  const drawing = makeSvg("svg", { viewBox, preserveAspectRatio: "none" }, ...lines);
  drawing.ariaHidden = "true";
  fill(id, axis(compact(top), "0"), drawing, axis(`${SPAN_SECONDS} s ago`, "now"));
}

/**
 * @param {string} id
 * @param {{label: string, count: number, text: string}[]} bars
 */
export function plotBars(id, bars) {
  const most = Math.max(...bars.map(({ count }) => count));
  const rows = bars.flatMap(({ label, count, text }) => {
    const bar = make("div", { className: "bar" });
    bar.style.width = count ? `max(1px, ${(100 * count) / most}%)` : "0";
    return [make("span", { className: "quiet" }, label), bar, make("span", {}, text)];
  });
  fill(id, ...rows);
}

/** @param {...string} labels */
function axis(...labels) {
  return make("div", { className: "axis" }, ...labels.map((label) => make("span", {}, label)));
}

/**
 * The next of 1, 2, 5, 10, 20 and so on.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}
