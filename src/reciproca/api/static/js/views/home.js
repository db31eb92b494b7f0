import { get, researcher, session } from "../api.js";
import { h } from "../dom.js";
import { screen } from "../ui/layout.js";
import { empty, region } from "../ui/states.js";
import { peerList } from "./peers.js";
import { neighbourhood } from "./ties.js";

export async function home() {
  const { id } = session.person;
  const { opted_out: optedOut } = await get(`${researcher(id)}/settings`);
  return screen(
    "Your peers",
    "People whose work suits yours, and who are likely to want to hear from you.",
    optedOut ? paused() : suggestions(id),
  );
}

function suggestions(id) {
  const drawing = region();
  const list = peerList(id, "Suggested for you", (peers) => drawing.load(async () => neighbourhood(id, await peers)));
  return h(
    "div.columns",
    list,
    h("section.stack.tight.sticky", h("div.row.heading", h("h2", "Your neighbourhood")), h("div.card", drawing)),
  );
}

function paused() {
  const back = h("a.button", { href: "#/settings" }, "Open settings");
  return empty("people", "You have opted out", "You are suggested to nobody, and nobody is suggested to you.", back);
}
