// Estimates have a value and, if known, the low and high ends of their interval.

import { svg } from "../dom.js";
import { number, shortened } from "../format.js";
import { LETTER_WIDTH, responsive } from "./canvas.js";

const BAR_ROW = 26;

/** Each bar is an estimate with a label and a hue. */
export function barChart(description, bars) {
  return responsive((width) => {
    const longest = LETTER_WIDTH * Math.max(...bars.map((bar) => bar.label.length + 2));
    const [left, right, bottom] = [Math.min(longest, width * 0.4), width - 48, bars.length * BAR_ROW];
    const { ticks, scale } = axis(bars, left, right);
    const grid = ticks.map((tick) => [
      svg("line.grid", { x1: scale(tick), x2: scale(tick), y2: bottom }),
      text(number(tick), scale(tick), bottom + 12, "middle"),
    ]);
    const rows = bars.map((bar, place) => {
      const y = (place + 0.5) * BAR_ROW;
      return svg(
        "g",
        { class: bar.hue },
        svg("title", told(bar.label, bar)),
        text(shortened(bar.label, Math.floor(left / LETTER_WIDTH)), left - 8, y, "end", "value"),
        svg("rect.mark", { x: left, y: y - 7, width: scale(Math.max(0, bar.value)) - left, height: 14, rx: 2 }),
        svg("line.whisker", { x1: scale(Math.max(0, low(bar))), x2: scale(high(bar)), y1: y, y2: y }),
        text(bar.value.toFixed(3), width, y, "end", "value"),
      );
    });
    return chart(description, width, bottom + 22, grid, rows);
  });
}

/** Each series has a label, a hue and points, which are estimates with an x. */
export function lineChart(description, series, xLabel) {
  const all = series.flatMap((line) => line.points);
  const xs = [...new Set(all.map((point) => point.x))].sort((one, other) => one - other);
  return responsive((width) => {
    const [left, right, bottom] = [52, width - 12, 200];
    const { ticks, scale } = axis(all, bottom, 10);
    const across = (x) => left + (right - left) * (xs.length > 1 ? (x - xs[0]) / (xs.at(-1) - xs[0]) : 0.5);
    const through = (points, height) => points.map((point) => `${across(point.x)},${scale(height(point))}`).join(" ");
    const grid = ticks.map((tick) => [
      svg("line.grid", { x1: left - 8, x2: width, y1: scale(tick), y2: scale(tick) }),
      text(number(tick), left - 14, scale(tick), "end"),
    ]);
    const lines = series.map(({ label, hue, points }) =>
      svg(
        "g",
        { class: hue },
        svg("polygon.band", { points: `${through(points, high)} ${through(points.toReversed(), low)}` }),
        svg("polyline.series", { points: through(points, (point) => point.value) }),
        points.map((point) =>
          svg("circle.mark", { cx: across(point.x), cy: scale(point.value), r: 3.5 }, svg("title", told(label, point))),
        ),
      ),
    );
    const labels = [
      xs.map((x) => text(x, across(x), bottom + 14, "middle")),
      text(xLabel, (left + right) / 2, bottom + 30, "middle"),
    ];
    return chart(description, width, bottom + 38, grid, lines, labels);
  });
}

const low = (estimate) => estimate.low ?? estimate.value;
const high = (estimate) => estimate.high ?? estimate.value;
const told = (label, estimate) =>
  `${label}: ${number(estimate.value)} (${number(low(estimate))} to ${number(high(estimate))})`;

function chart(description, width, height, ...marks) {
  return svg("svg.drawing.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description }, marks);
}

function text(words, x, y, anchor, kind) {
  return svg("text", { x, y, dy: "0.35em", "text-anchor": anchor, class: kind }, words);
}

/** From zero to just above the estimates, in at most four round steps, drawn from `start` to `end`. */
function axis(estimates, start, end) {
  const most = Math.max(0.004, ...estimates.map(high));
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = [1, 2, 5, 10].map((times) => times * unit).find((size) => 4 * size >= most);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => place * step);
  return { ticks, scale: (value) => start + ((end - start) * value) / ticks.at(-1) };
}
