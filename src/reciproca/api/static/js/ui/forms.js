// Labelled controls. An action runs once at a time, and its failure is shown where it was started.

import { fill, h, uniqueId } from "../dom.js";
import { icon } from "./icons.js";
import { notice, toast } from "./states.js";

export function button(label, action, { kind, symbol, ...attributes } = {}) {
  const onclick = () => whileBusy(element, action, (error) => toast(error.message, "failed"));
  const element = h(
    "button.button",
    { type: "button", class: kind, onclick, ...attributes },
    symbol && icon(symbol),
    label,
  );
  return element;
}

export function iconButton(symbol, label, action) {
  return button(null, action, { kind: "quiet", symbol, "aria-label": label, title: label });
}

/** `submit` gets the values by name: numbers as numbers, boxes as booleans, and nothing for what was left empty. */
export function form({ label, symbol, submit, beside }, ...content) {
  const send = h("button.button.primary", symbol && icon(symbol), label);
  const problem = h("div.stack");
  const element = h("form.stack", content, problem, h("footer.row", send, beside));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(
      send,
      () => submit(valuesOf(element)),
      (error) => fill(problem, notice("failed", error.message)),
    );
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  return element;
}

export function field(label, control, hint) {
  const input = control.querySelector("input") ?? control;
  const help = hint && h("p.muted.small", { id: uniqueId() }, hint);
  input.id = uniqueId();
  if (help) input.setAttribute("aria-describedby", help.id);
  return h("div.field", h("label", { for: input.id }, label), control, help);
}

export function numberField(label, name, value, { hint, ...limits } = {}) {
  return field(label, h("input", { type: "number", name, value, min: 1, required: value !== null, ...limits }), hint);
}

export function checkbox(label, name, checked = false) {
  return h("label.check", h("input", { type: "checkbox", name, checked }), label);
}

/** `options` are pairs of a value and its label. */
export function select(attributes, options, chosen) {
  return h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** One of several panels, chosen by radio buttons. `panels` maps each label to a function that makes its content. */
export function switcher(label, panels) {
  const name = uniqueId();
  const made = new Map();
  const panel = h("div.stack");
  function show(title) {
    if (!made.has(title)) made.set(title, panels[title]());
    fill(panel, made.get(title));
  }
  const titles = Object.keys(panels);
  const choices = titles.map((title, place) =>
    h("label", h("input", { type: "radio", name, checked: place === 0, onchange: () => show(title) }), title),
  );
  show(titles[0]);
  return h("div.stack", h("div.segments", { role: "radiogroup", "aria-label": label }, choices), panel);
}

/** A modal form. Resolves to whether `submit` went through. */
export function ask(title, { label, submit }, ...content) {
  const heading = h("h2", { id: uniqueId() }, title);
  const dialog = h("dialog", { "aria-labelledby": heading.id });
  const confirm = async (values) => {
    await submit(values);
    dialog.close("done");
  };
  const cancel = button("Cancel", () => dialog.close(), { kind: "quiet" });
  document.body.append(fill(dialog, form({ label, submit: confirm, beside: cancel }, heading, content)));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

function valuesOf(element) {
  const read = (input) => {
    if (input.type === "checkbox") return input.checked;
    if (input.type === "file") return input.files[0];
    if (input.value.trim() === "") return undefined;
    return input.type === "number" ? input.valueAsNumber : input.value.trim();
  };
  const entries = [...element.elements].filter((input) => input.name).map((input) => [input.name, read(input)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

// aria-disabled, because a button that is really disabled drops the keyboard's focus.
async function whileBusy(control, action, onError) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } catch (error) {
    if (error.status === undefined) reportError(error);
    onError(error);
  } finally {
    control.ariaDisabled = null;
  }
}
