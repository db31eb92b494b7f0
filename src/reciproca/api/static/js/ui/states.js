// What a part of the page shows while it waits, when it has nothing, and when it fails.

import { fill, h } from "../dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;
const SLOW_MS = 3000;
const LASTING = [403, 404, 413, 422]; // the same request would be refused again

/** An element whose `load(make)` shows what the async `make` returns. A slow answer never replaces a newer one. */
export function region(first) {
  const element = h("div.stack", { tabindex: -1 });
  let latest;
  element.load = async (make) => {
    const waiting = (latest = skeleton());
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true }); // its button is about to go
    fill(element, waiting).ariaBusy = "true";
    let content;
    try {
      content = await make((...progress) => fill(waiting, progress));
    } catch (error) {
      content = failure(error, () => element.load(make));
    }
    if (waiting === latest) fill(element, content).ariaBusy = null;
  };
  if (typeof first === "function") element.load(first);
  else fill(element, first);
  return element;
}

export function empty(symbol, title, explanation, ...actions) {
  return h("div.state", icon(symbol), h("h2", title), h("p", explanation), actions);
}

/** `tone` is good, warning or failed. */
export function notice(tone, ...content) {
  const role = tone === "failed" && "alert";
  return h("div.notice", { class: tone, role }, icon(tone === "good" ? "check" : "alert"), h("div", content));
}

export function toast(text, tone) {
  const element = h("p.toast", { class: tone }, text);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Without a `share` of the work done, the bar only shows that work goes on. */
export function progress(label, share) {
  return h("div.card.stack.tight", h("span", label), h("progress", { value: share, "aria-label": label }));
}

function skeleton() {
  const words = h("p.unseen", "Loading");
  setTimeout(
    () => fill(words, "Still working. The first answer after an import takes longest.").removeAttribute("class"),
    SLOW_MS,
  );
  return h("div.skeleton.stack", { role: "status" }, words, h("i"), h("i"), h("i"));
}

function failure(error, retry) {
  if (error.status === undefined) reportError(error); // a fault of the page itself
  const again = !LASTING.includes(error.status) && h("button.button", { type: "button", onclick: retry }, "Try again");
  const state = empty("alert", "That did not work", error.message, again);
  state.classList.add("failed");
  state.role = "alert";
  return state;
}
