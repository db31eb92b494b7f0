import { post, session } from "../api.js";
import { h } from "../dom.js";
import { field, form, select } from "../ui/forms.js";
import { formAndResult, outward, screen } from "../ui/layout.js";
import { named } from "../ui/people.js";
import { empty, notice, region } from "../ui/states.js";
import { contactButtons, loadContacts } from "./contacts.js";

export function asking() {
  const result = region(
    empty("question", "Ask away", "The people most likely to answer appear here, each with their related work."),
  );
  const submit = ({ tags, ...values }) =>
    result.load(async () => {
      const question = {
        title: "",
        ...values,
        tags: tags
          ?.split(/[,;]/)
          .map((tag) => tag.trim())
          .filter(Boolean),
      };
      const [{ experts, notes }] = await Promise.all([post("/experts", question), loadContacts()]);
      const list = experts.length
        ? h("ol.stack.cards", { "aria-label": "Experts" }, experts.map(expertCard))
        : empty("people", "Nobody to ask", "Try other words, or ask again when people have time to spare.");
      return [notes.map((note) => notice("warning", note)), list];
    });
  const asked = form(
    { label: "Find experts", symbol: "search", submit },
    field("Question", h("input", { name: "title", required: true })),
    field("Details", h("textarea", { name: "body", rows: 6 }), "Optional. More words give a better match."),
    session.sites.length > 0 && field("Tags", h("input", { name: "tags" }), "Optional. Separate them with commas."),
    siteField(),
  );
  return screen(
    "Who can answer this?",
    "Find who knows the subject and has time for it. The question is neither stored nor sent.",
    formAndResult(asked, result),
  );
}

export function siteField() {
  return (
    session.sites.length > 1 &&
    field(
      "Site",
      select(
        { name: "site" },
        session.sites.map((site) => [site, site]),
      ),
    )
  );
}

function expertCard({ expert_id: id, expert: name, rank, reason, evidence, links }) {
  const works = evidence.map((title, place) => title && h("li", outward(links[place], title))).filter(Boolean);
  return h(
    "li.card.peer",
    named(id, name),
    h("span.rank.muted.small", `No. ${rank}`),
    reason && h("p", reason),
    works.length > 0 && h("ul.quote.stack.tight.small.muted", { "aria-label": "Related work" }, works),
    contactButtons(id, name),
  );
}
