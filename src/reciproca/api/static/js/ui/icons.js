import { svg } from "../dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const STROKES = {
  alert: `${ring(12, 12, 9)}M12 7.5v5.5M12 16.4v.1`,
  chart: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M4 16v4h16v-4",
  filter: "M4 7h16M7 12h10M10 17h4",
  home: "M4 20V10l8-6.5 8 6.5v10h-5.5v-6h-5v6z",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 2.5h5L16 13h5",
  key: `${ring(8, 15.5, 4.5)}M11.3 12.3L20 4M16.5 7.5l3 3`,
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  merge: "M5 4c0 6 7 5 7 11v5M19 4c0 6-7 5-7 11M8.5 17l3.5 3.5 3.5-3.5",
  pairs: ring(8.5, 12, 6) + ring(15.5, 12, 6),
  people: `${ring(9, 8, 3.5)}M2.5 20a6.5 6 0 0 1 13 0M16 4.8a3.5 3.5 0 0 1 0 6.4M18 14.7a6 6 0 0 1 3.5 5.3`,
  question: `${ring(12, 12, 9)}M9.5 9.5a2.5 2.5 0 1 1 3.6 2.2c-.7.4-1.1.9-1.1 1.8M12 16.7v.1`,
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  send: "M21 3L3 10l7.5 3.5L14 21zM21 3L10.5 13.5",
  settings: `M4 7h9M18 7h2M4 17h2M11 17h9${ring(15.5, 7, 2.5)}${ring(8.5, 17, 2.5)}`,
  text: "M6 3h8l5 5v13H6zM13.5 3v5.5H19M9.5 13h6M9.5 17h4",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 16v4h16v-4",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: STROKES[name] }));
}
