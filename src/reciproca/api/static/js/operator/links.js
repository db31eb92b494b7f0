// Members' personal links. The service stores only their hashes, so a new one can be shown just once.

import { call, get, post } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { ask, button, field } from "../ui/forms.js";
import { card, screen, table } from "../ui/layout.js";
import { personLink } from "../ui/people.js";
import { picker } from "../ui/picker.js";
import { empty, region, toast } from "../ui/states.js";

export function links() {
  const fresh = h("ul.stack", { "aria-label": "New links", "aria-live": "polite" });
  const shown = new Map();
  const holders = region(listed);

  function changed(id, entry) {
    shown.get(id)?.remove();
    shown.set(id, entry);
    if (entry) fresh.prepend(entry);
    holders.load(listed);
  }

  async function issue({ id, name }) {
    const submit = async () => changed(id, newLink((await post("/links", { people: [id] })).links[0]));
    const effect = h("p.muted", "Whoever has the link signs in as them. Any earlier link of theirs stops working.");
    await ask(`Issue a link for ${name}?`, { label: "Issue link", submit }, effect);
  }

  async function revoke({ id, name }) {
    const submit = () => call("DELETE", `/links/${encodeURIComponent(id)}`);
    if (
      await ask(
        `Revoke the link of ${name}?`,
        { label: "Revoke", submit },
        h("p.muted", "They are signed out at once, and their data stays."),
      )
    )
      changed(id);
  }

  async function listed() {
    const { links: rows } = await get("/links");
    if (rows.length === 0) return empty("key", "Nobody has a link yet", "Find a person above to issue their first.");
    const actions = (row) =>
      h(
        "div.row.end",
        button("New link", () => issue(row), { kind: "quiet" }),
        button("Revoke", () => revoke(row), { kind: "quiet danger" }),
      );
    return table("People with a link", rows, {
      Person: (row) => personLink(row.id, row.name),
      Issued: (row) => day(row.issued),
      "": actions,
    });
  }

  const who = picker({ placeholder: "Start typing a name" }, (person) => void issue(person));
  const inBulk = ["For all members at once, run ", h("code", "reciproca links issue --members"), "."];
  const content = h("div.stack.narrow", card("Invite someone", field("Person", who, inBulk), fresh), holders);
  return screen("Members’ links", "A member signs in with a personal link, and needs no password.", content);
}

function newLink({ name, email, url }) {
  const box = h("input", { readonly: true, value: url, onfocus: () => box.select() });
  async function copy() {
    box.select();
    // Browsers offer the clipboard only over https and on loopback.
    const copied = await navigator.clipboard?.writeText(url).then(
      () => true,
      () => false,
    );
    toast(copied ? "Copied." : "The link is selected. Copy it with the keyboard.");
  }
  const hint = `Send it to ${email ?? "them"} now. It cannot be shown again.`;
  return h(
    "li.stack.tight",
    field(`Link for ${name}`, box, hint),
    h("div.row", button("Copy", copy, { kind: "soft", symbol: "copy" })),
  );
}
