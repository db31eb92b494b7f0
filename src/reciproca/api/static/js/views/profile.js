import { get, isOperator, researcher, session } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { card, chips, outward, paged } from "../ui/layout.js";
import { avatar } from "../ui/people.js";
import { empty, region } from "../ui/states.js";
import { contactButtons, loadContacts } from "./contacts.js";
import { fit, peerList, reasons } from "./peers.js";
import { introductionPath, neighbourhood } from "./ties.js";

export async function profile(who) {
  const [person] = await Promise.all([get(researcher(who)), loadContacts()]);
  const isOther = !isOperator() && person.id !== session.person.id;
  const record = [about(person), papers(person.papers), isOperator() && peerList(person.id, "Peers, as they see them")];
  const ties = [
    isOther && standing(person),
    card(
      "Neighbourhood",
      region(() => neighbourhood(person.id)),
    ),
  ];
  return h("div.stack.loose", heading(person), h("div.columns", h("div.stack", record), h("div.stack", ties)));
}

function heading(person) {
  const facts = [
    person.paper_count > 0 && counted(person.paper_count, "paper"),
    person.answer_count > 0 && counted(person.answer_count, "answer"),
    person.orcid && outward(`https://orcid.org/${person.orcid}`, `ORCID ${person.orcid}`),
    isOperator() && h("code", person.id),
  ];
  const words = h(
    "div",
    h("h1", person.name),
    h("p.muted", person.institutions.join(" · ")),
    h(
      "p.row.wide.muted.small",
      facts.filter(Boolean).map((fact) => h("span", fact)),
    ),
  );
  const isOwn = person.id === session.person?.id;
  const action = isOwn
    ? h("a.button", { href: "#/settings" }, "Edit interests")
    : contactButtons(person.id, person.name, "primary");
  return h("header.row.wide.apart", h("div.person.large", avatar(person.name), words), action);
}

function about({ topics, interests }) {
  return (topics.length > 0 || interests) && card("Topics", chips(topics), interests && h("p.quote", interests));
}

function papers(all) {
  if (all.length === 0)
    return card("Papers", empty("text", "No papers", "None of this community’s papers has them as an author."));
  const entry = ({ title, doi, venue, year }) =>
    h(
      "li.plain",
      outward(doi && `https://doi.org/${doi}`, title ?? "Untitled"),
      h("p.muted.small", [venue, year].filter(Boolean).join(" · ")),
    );
  const list = h("ul.divided");
  return card("Papers", list, paged(list, all, entry, isOperator() ? 5 : 8));
}

/** How the member stands with this person, and who could introduce them. */
function standing(person) {
  const me = session.person.id;
  const explanation = region(async () => {
    if ((await get(`${researcher(me)}/settings`)).opted_out)
      return h("p.muted", "You have opted out, so there is no fit to show.");
    const found = await get(`${researcher(me)}/explanation`, { peer: person.id });
    return [found.score !== null && fit(found), reasons(found.reasons), h("p.muted.small", found.verdict)];
  });
  return [
    card("How you fit", explanation),
    card(
      "Introduction path",
      region(() => introductionPath(me, person.id)),
    ),
  ];
}
