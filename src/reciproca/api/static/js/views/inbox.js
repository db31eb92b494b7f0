import { h } from "../dom.js";
import { day } from "../format.js";
import { card, paged, screen } from "../ui/layout.js";
import { named } from "../ui/people.js";
import { empty } from "../ui/states.js";
import { contactButtons, loadContacts } from "./contacts.js";

const TITLES = { received: "Waiting for you", sent: "Sent", connected: "Connected", declined: "Set aside" };
const YEAR_1990 = 631_152_000; // earlier times come from logs that count seconds from their own start

export async function inbox() {
  const contacts = await loadContacts();
  const groups = Object.keys(TITLES).filter((status) => contacts[status].length > 0);
  const toPeers = h("a.button", { href: "#/" }, "See your peers");
  const content = groups.length
    ? groups.map((status) => group(TITLES[status], contacts[status]))
    : empty("inbox", "Nothing here yet", "Requests that you send or receive appear here.", toPeers);
  return screen(
    "Inbox",
    "Only you and the operator can see this. If you decline a request, its sender is not told.",
    h("div.stack.narrow", content),
  );
}

function group(title, rows) {
  const entry = ({ peer_id: id, peer: name, time }) =>
    h(
      "li.row.wide",
      h("div.grow.roomy", named(id, name)),
      time > YEAR_1990 && h("span.muted.small", day(time)),
      contactButtons(id, name),
    );
  const list = h("ul.divided", { "aria-label": title });
  return card(title, list, paged(list, rows, entry, 10));
}
