// How a person is shown, wherever they appear.

import { get, researcher } from "../api.js";
import { fill, h } from "../dom.js";
import { hue } from "../draw/canvas.js";
import { counted, initials } from "../format.js";

export const profileAddress = (id) => `#/people/${encodeURIComponent(id)}`;

/** Someone who is not in the database has no id, and so no link. */
export const personLink = (id, name) => (id ? h("a", { href: profileAddress(id) }, name) : name);

export function avatar(name) {
  const colour = hue([...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0));
  return h("span.avatar", { class: colour, "aria-hidden": "true" }, initials(name));
}

export function summary({ institutions, paper_count: papers, answer_count: answers }) {
  const facts = [institutions[0], papers && counted(papers, "paper"), answers && counted(answers, "answer")];
  return facts.filter(Boolean).join(" · ");
}

export function personRow(name, heading, detail) {
  return h("div.person", avatar(name), h("div", heading, h("p.muted.small", detail)));
}

/** From a card, as search gives it. */
export function person(card) {
  return personRow(card.name, h("h3", personLink(card.id, card.name)), summary(card));
}

/** From an id and a name. The summary is fetched once the person scrolls into view. */
export function named(id, name) {
  const detail = h("span", "\u00a0");
  const row = personRow(name, h("h3", personLink(id, name)), detail);
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    fill(detail, await get(researcher(id)).then(summary, () => ""));
  });
  observer.observe(row);
  return row;
}
