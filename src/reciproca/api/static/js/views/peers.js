// Lists of peers: the cards, and the filters that narrow them.

import { get, researcher } from "../api.js";
import { fill, h } from "../dom.js";
import { meter } from "../draw/canvas.js";
import { button, checkbox, field, form, select } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { named } from "../ui/people.js";
import { empty, region } from "../ui/states.js";
import { contactButtons, loadContacts } from "./contacts.js";

export const PEER_MODELS = [
  ["learned", "Learned (default)"],
  ["crbpr", "CRBPR"],
  ["cfrpr", "CFRPR"],
  ["msbpr", "MSBPR"],
  ["cfbpr", "CFBPR"],
  ["ropr", "ROPR"],
];
const DEFAULTS = { k: "10", model: "learned" };

// By person, so that the list is the same on coming back from a profile.
const lastFilters = new Map();

/** One person's peers, under a heading with their filters. `onList` gets a promise of each new list. */
export function peerList(id, title, onList) {
  const list = region();
  const toggle = button(null, () => setOpen(panel.hidden), { kind: "quiet" });
  const panel = h("div.card");

  function setOpen(isOpen) {
    [panel.hidden, toggle.ariaExpanded] = [!isOpen, isOpen];
  }

  function apply(filters) {
    lastFilters.set(id, filters);
    const changed = Object.entries(filters).filter(([name, value]) => value && value !== DEFAULTS[name]).length;
    fill(toggle, icon("filter"), "Filters", h("span.count", changed || null));
    return list.load(async () => {
      const coming = get(`${researcher(id)}/peers`, filters).then((answer) => answer.peers);
      onList?.(coming.catch(() => []));
      const [peers] = await Promise.all([coming, loadContacts()]);
      return peerCards(
        peers,
        changed
          ? "Loosen a filter to see more people."
          : "Papers, contacts or stated interests give the suggestions a start.",
      );
    });
  }

  function start(filters) {
    const clear = () => {
      start({});
      toggle.focus();
    };
    const elsewhere = checkbox("Other institutions only", "other_institutions", filters.other_institutions);
    fill(
      panel,
      form(
        { label: "Apply", submit: apply, beside: button("Clear", clear, { kind: "quiet" }) },
        filterFields(filters, elsewhere),
      ),
    );
    apply(filters);
  }

  setOpen(false);
  start(lastFilters.get(id) ?? {});
  return h("section.stack.tight", h("div.row.apart.heading", h("h2", title), toggle), panel, list);
}

export function filterFields(values = {}, extra = null) {
  const text = (name, placeholder) => h("input", { name, placeholder, value: values[name], maxlength: 500 });
  const lengths = ["5", "10", "20", "50"].map((length) => [length, length]);
  return h(
    "div.stack",
    h(
      "div.fields",
      field("Topic", text("topic", "Any")),
      field("Institution", text("institution", "Any")),
      field("Active since", text("active_since", "2024 or 2024-01-31")),
      field("How many", select({ name: "k" }, lengths, values.k ?? DEFAULTS.k)),
      field("Model", select({ name: "model" }, PEER_MODELS, values.model)),
    ),
    h("div.row.wide", extra, checkbox("Members only", "members_only", values.members_only)),
  );
}

export function peerCards(peers, adviceIfNone) {
  if (peers.length === 0) return empty("people", "No peers to suggest", adviceIfNone);
  const card = (peer) =>
    h(
      "li.card.peer",
      named(peer.peer_id, peer.peer),
      fit(peer),
      reasons(peer.reasons),
      contactButtons(peer.peer_id, peer.peer),
    );
  return h("ol.stack.cards", { "aria-label": "Peers" }, peers.map(card));
}

/** Only the default model tells the two directions apart. */
export function fit({ suits_you: you, suits_them: them, score }) {
  if (you === null) return h("p.fit", `Score ${score.toPrecision(2)}`);
  const direction = (label, share, colour) => [h("span", label), meter(share, colour), h("b", Math.round(100 * share))];
  return h(
    "div.fit",
    { title: "Fit, from 0 to 100" },
    direction("Suits you", you, "hue-0"),
    direction("Suits them", them, "hue-1"),
  );
}

export function reasons(texts) {
  return (
    texts.length > 0 &&
    h(
      "ul.reasons",
      texts.map((text) => h("li", icon("check"), text)),
    )
  );
}
