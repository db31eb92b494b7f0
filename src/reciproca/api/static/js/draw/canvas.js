// What all drawings share.

import { fill, h, svg } from "../dom.js";

export const LETTER_WIDTH = 6.2;

const HUES = 8;
export const hue = (place) => `hue-${place % HUES}`;

/** Calls `draw(width)` whenever the room changes, so that a drawing's text keeps its size on any screen. */
export function responsive(draw) {
  const holder = h("div");
  let drawnAt = 0;
  new ResizeObserver(([{ contentRect }]) => {
    const width = Math.round(contentRect.width);
    if (width === 0 || width === drawnAt) return;
    drawnAt = width;
    requestAnimationFrame(() => fill(holder, draw(width)));
  }).observe(holder);
  return holder;
}

/** From pairs of a label and its hue. */
export function legend(entries) {
  return h(
    "ul.legend.row",
    entries.map(([label, colour]) => h("li", { class: colour }, label)),
  );
}

export function meter(share, colour) {
  const bar = svg("rect", { width: `${100 * Math.min(1, Math.max(0, share))}%`, height: "100%", rx: 3 });
  return svg("svg.meter", { class: colour, "aria-hidden": "true" }, bar);
}
