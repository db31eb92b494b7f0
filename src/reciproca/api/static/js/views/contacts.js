// Where the member stands with each person, and the buttons that change it.

import { get, isOperator, post, researcher, session } from "../api.js";
import { fill, h } from "../dom.js";
import { button } from "../ui/forms.js";

const REFRESH_MS = 60_000;

const count = h("span.count");
let standings = new Map();

// Drawn whenever they enter the page, since a screen that was kept may be behind.
customElements.define(
  "contact-buttons",
  class extends HTMLElement {
    connectedCallback() {
      this.draw();
    }
  },
);

/** Call it before `contactButtons`. Resolves to the inbox. */
export async function loadContacts() {
  if (isOperator()) return null;
  const inbox = await get(`${researcher(session.person.id)}/inbox`);
  standings = new Map(
    Object.values(inbox)
      .flat()
      .map((row) => [row.peer_id, row.status]),
  );
  showCount();
  return inbox;
}

/** How many requests wait for an answer. It keeps itself up to date. */
export function waitingCount() {
  const refresh = () => count.isConnected && !document.hidden && loadContacts().catch(() => {}); // the next one may work
  setTimeout(refresh);
  setInterval(refresh, REFRESH_MS);
  return count;
}

export function contactButtons(id, name, emphasis = "soft") {
  if (isOperator() || id === session.person.id) return null;
  const holder = h("contact-buttons.row", {
    role: "group",
    "aria-label": `Contact with ${name}`,
    "aria-live": "polite",
    tabindex: -1,
  });

  function step(label, action, kind, symbol) {
    async function take() {
      const { status } = await post(`${researcher(session.person.id)}/contacts`, { peer: id, action });
      standings.set(id, status);
      showCount();
      draw().focus({ preventScroll: true });
    }
    return button(label, take, { kind, symbol });
  }

  function draw() {
    const parts = {
      none: () => [step("Get in touch", "send", emphasis, "send"), step("Not for me", "decline", "quiet")],
      received: () => [step("Accept", "accept", "primary", "check"), step("Decline", "decline", "quiet")],
      sent: () => h("span.chip.good", "Request sent"),
      connected: () => h("span.chip.good", "Connected"),
      declined: () => [
        h("span.chip", "Set aside. They are not told."),
        step("Get in touch after all", "send", "quiet"),
      ],
    };
    return fill(holder, parts[standings.get(id) ?? "none"]());
  }

  return Object.assign(holder, { draw });
}

function showCount() {
  const waiting = [...standings.values()].filter((status) => status === "received").length;
  fill(count, waiting > 0 && [waiting, h("span.unseen", " waiting")]);
}
