// Search for people as you type: an ARIA combobox.

import { get } from "../api.js";
import { fill, h, uniqueId } from "../dom.js";
import { icon } from "./icons.js";
import { personRow, summary } from "./people.js";

const PAUSE_MS = 120;
const MOST_SHOWN = 8;

/** `onPick` gets the chosen person's card. What it returns, if anything, stays in the box. */
export function picker(attributes, onPick) {
  const list = h("ul", { role: "listbox", id: uniqueId(), "aria-label": "People" });
  const status = h("p.muted", { role: "status" });
  // The box keeps the focus while an option is pressed.
  const popup = h("div.picker-list", { tabindex: -1, onmousedown: (event) => event.preventDefault() }, list, status);
  const roles = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id };
  const input = h("input", {
    ...roles,
    autocomplete: "off",
    spellcheck: "false",
    maxlength: 200,
    onblur: close,
    onkeydown,
    oninput,
    ...attributes,
  });
  let [found, active, foundFor, timer] = [[], 0, null, null];

  function oninput() {
    clearTimeout(timer);
    if (input.value.trim()) timer = setTimeout(search, PAUSE_MS);
    else close();
  }

  /** Resolves to whether its answer is still the one wanted. */
  async function search() {
    clearTimeout(timer);
    const q = input.value;
    const answer = await get("/researchers", { q, limit: MOST_SHOWN }).catch((error) => ({ researchers: [], error }));
    if (q !== input.value || document.activeElement !== input) return false;
    [found, foundFor] = [answer.researchers, q];
    const option = (card) =>
      h(
        "li",
        { role: "option", id: uniqueId(), onclick: () => pick(card) },
        personRow(card.name, card.name, summary(card)),
      );
    fill(list, found.map(option));
    fill(status, answer.error?.message ?? (found.length === 0 && `Nobody matches “${q}”.`));
    setOpen(true);
    activate(0);
    return true;
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (step) {
      event.preventDefault();
      if (popup.hidden) search();
      else activate((active + step + found.length) % found.length);
    }
    // In a form, Enter on a closed list submits. Otherwise it must never pick from an earlier text's matches.
    if (event.key === "Enter" && !event.isComposing && input.value.trim() && !(popup.hidden && input.form)) {
      event.preventDefault();
      if ((foundFor === input.value || (await search())) && found.length) pick(found[active]);
    }
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((option, index) => (option.ariaSelected = index === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
    list.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function pick(card) {
    close();
    input.value = onPick(card) ?? "";
  }

  function close() {
    foundFor = null;
    input.removeAttribute("aria-activedescendant");
    setOpen(false);
  }

  function setOpen(isOpen) {
    [popup.hidden, input.ariaExpanded] = [!isOpen, isOpen];
  }

  close();
  return h("div.picker", icon("search"), input, popup);
}
