// The parts that every screen is made of.

import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { button } from "./forms.js";

export function brand() {
  return h(
    "a.brand",
    { href: "#/" },
    h("img", { src: "/static/logo.svg", alt: "", width: 28, height: 28 }),
    "Reciproca",
  );
}

export function screen(title, lead, ...content) {
  return h("div.stack.loose", h("header", h("h1", title), h("p.lead", lead)), content);
}

export function card(title, ...content) {
  return h("section.card.stack", h("h2", title), content);
}

export function formAndResult(form, result) {
  return h("div.columns.form-first", h("div.card.sticky", form), result);
}

export function chips(words) {
  return (
    words.length > 0 &&
    h(
      "ul.row",
      words.map((word) => h("li.chip", word)),
    )
  );
}

/** Large numbers, from pairs of a label and a value. */
export function figures(entries) {
  return h(
    "dl.figures.card",
    entries.map(([label, value]) => h("div", h("dt", label), h("dd", number(value)))),
  );
}

/** A link to another site. Addresses come from imported data, so any that is not http or https stays plain text. */
export function outward(address, text) {
  return /^https?:\/\//i.test(address ?? "")
    ? h("a", { href: address, target: "_blank", rel: "noreferrer" }, text)
    : text;
}

/** Puts `items` into `list` a page at a time, and returns the footer that asks for more. */
export function paged(list, items, draw, pageSize) {
  const position = h("span.muted.small");
  const more = button("Show more", showMore, { kind: "quiet" });
  let shown = 0;
  function showMore() {
    list.append(...items.slice(shown, shown + pageSize).map(draw));
    shown = Math.min(items.length, shown + pageSize);
    fill(position, `${number(shown)} of ${number(items.length)}`);
    more.hidden = shown === items.length;
  }
  showMore();
  return items.length > pageSize && h("div.row.apart", position, more);
}

/** `columns` pairs each heading with a function from a row to its cell, as an object or as a list of entries. */
export function table(label, rows, columns) {
  const entries = Array.isArray(columns) ? columns : Object.entries(columns);
  const cells = entries.map(([, cell]) => cell);
  const aligned = cells.map((cell) => rows.slice(0, 5).some((row) => typeof cell(row) === "number") && "number");
  const shown = (value) =>
    typeof value !== "number" ? value : Number.isInteger(value) ? number(value) : value.toFixed(3);
  const draw = (row) =>
    h(
      "tr",
      cells.map((cell, place) => h("td", { class: aligned[place] }, shown(cell(row)))),
    );
  const headings = entries.map(([title], place) => h("th", { scope: "col", class: aligned[place] }, title));
  const body = h("tbody");
  const scroller = h(
    "div.table",
    { role: "region", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", headings)), body),
  );
  return h("div.stack.tight", scroller, paged(body, rows, draw, 100));
}
