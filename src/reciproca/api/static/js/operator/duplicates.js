import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { ask, button, field, select } from "../ui/forms.js";
import { paged, screen } from "../ui/layout.js";
import { named } from "../ui/people.js";
import { empty, region } from "../ui/states.js";
import { run } from "./jobs.js";

export function duplicates() {
  const found = region(async () => {
    const { duplicates: pairs } = await get("/duplicates", { limit: 1000 });
    if (pairs.length === 0) return empty("check", "No likely duplicates", "Look again after the next import.");
    const list = h("ul.stack.cards", { "aria-label": "Likely duplicates" });
    return [list, paged(list, pairs, pairCard, 15)];
  });
  return screen(
    "Duplicates",
    "Pairs who may be one person, likeliest first. An import joins only those it is sure of.",
    found,
  );
}

function pairCard({ first_id: firstId, first, second_id: secondId, second, evidence }) {
  const ids = [firstId, secondId];
  const decided = (outcome) => fill(actions, h("span.chip.good", outcome)).focus({ preventScroll: true });

  async function merge() {
    const submit = ({ kept }) => run("/merges", { first: kept, second: ids.find((id) => id !== kept) });
    const choice = select({ name: "kept" }, [
      [firstId, `${first} (${firstId})`],
      [secondId, `${second} (${secondId})`],
    ]);
    const effect = h(
      "p.muted",
      "Their papers and private contacts become one person’s. To undo it, run ",
      h("code", "reciproca people split"),
      ".",
    );
    if (await ask(`Merge ${first} and ${second}?`, { label: "Merge", submit }, effect, field("Keep the id of", choice)))
      decided("Merged");
  }

  async function keepApart() {
    await run("/dismissals", { first: firstId, second: secondId });
    decided("Kept apart");
  }

  const choices = [
    button("Merge", merge, { kind: "soft", symbol: "merge" }),
    button("Different people", keepApart, { kind: "quiet" }),
  ];
  const actions = h("div.row", { "aria-live": "polite", tabindex: -1 }, choices);
  const why = [evidence].flat().join("; ");
  return h(
    "li.card.stack",
    h("div.halves", named(firstId, first), named(secondId, second)),
    h("div.row.wide", h("p.grow.roomy.muted.small", why[0].toUpperCase() + why.slice(1)), actions),
  );
}
