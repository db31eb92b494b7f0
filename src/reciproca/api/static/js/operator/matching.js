// One answer for everyone: introductions, mentors or reviewers.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, number } from "../format.js";
import { dropzone } from "../ui/dropzone.js";
import { ask, button, checkbox, field, form, numberField, switcher } from "../ui/forms.js";
import { screen, table } from "../ui/layout.js";
import { personLink } from "../ui/people.js";
import { empty, notice, region, toast } from "../ui/states.js";
import { downloads, run, send } from "./jobs.js";

const PEOPLE_COLUMNS = "A table with name, and perhaps institution and abstract.";
const LABELS = {
  per_person: "Matches per person",
  per_mentor: "Mentees per mentor",
  per_paper: "Reviewers per paper",
  max_load: "Most papers each",
  coauthor_years: "Years of co-author conflict",
  allow_same_institution: "Allow the same institution",
};

export function matching() {
  const lead =
    "The best assignment for everyone at once, within each person’s load, and never across a conflict or an opt-out.";
  return screen(
    "Matching",
    lead,
    switcher("What to match", { Introductions: introductions, Mentoring: mentoring, Reviewers: reviewers }),
  );
}

function introductions() {
  const files = [file("Attendees", "attendees", `${PEOPLE_COLUMNS} Without one, everyone takes part.`)];
  return matcher("people", files, [numberField(LABELS.per_person, "per_person", 1, { max: 100 })], pairRules());
}

function mentoring() {
  const files = [
    file("Mentors", "mentors", "A table with name, and perhaps capacity.", true),
    file("Mentees", "mentees", PEOPLE_COLUMNS, true),
  ];
  const numbers = [
    numberField(LABELS.per_person, "per_person", 1, { max: 100 }),
    numberField(LABELS.per_mentor, "per_mentor", null, { placeholder: "Just enough" }),
  ];
  return matcher("people", files, numbers, pairRules());
}

function reviewers() {
  const files = [
    file("Submissions", "submissions", "A table with title, and perhaps id, abstract and authors.", true),
    file("Reviewers", "reviewers", "A table with name. Without one, everyone with a paper or interests."),
    file("Declared conflicts", "conflicts", "A table with paper_id and reviewer. Optional."),
  ];
  const numbers = [
    numberField(LABELS.per_paper, "per_paper", 3, { max: 100 }),
    numberField(LABELS.max_load, "max_load", 5),
    numberField(LABELS.coauthor_years, "coauthor_years", 5, { min: 0 }),
  ];
  const rules = [
    checkbox("Lift the worst-served paper first", "fair"),
    checkbox(LABELS.allow_same_institution, "allow_same_institution"),
  ];
  return matcher("papers", files, numbers, rules);
}

const file = (title, name, hint, required = false) => dropzone(title, hint, { name, required, compact: true });
const pairRules = () => [checkbox("Across institutions only", "other_institutions")];

function matcher(subject, files, numbers, rules) {
  const result = region(
    subject === "people"
      ? savedRounds
      : empty("pairs", "No assignment yet", "Each review appears here with its reason."),
  );
  const submit = (values) =>
    result.load(async (show) => {
      const request = { ...values };
      for (const [name, value] of Object.entries(values))
        if (value instanceof File) request[name] = await send([value], show);
      return assignment(await run(`/matchings/${subject}`, request, show));
    });
  const encoding = field("Encoding of the files", h("input", { name: "encoding", placeholder: "utf-8" }));
  const fields = [
    h("div.fields", files),
    h("div.fields.short", numbers, encoding),
    h("div.row.wide", rules, checkbox("Members only", "members_only")),
  ];
  return [h("div.card", form({ label: "Match", symbol: "pairs", submit }, fields)), result];
}

async function savedRounds() {
  const { rounds } = await get("/rounds");
  if (rounds.length === 0)
    return empty(
      "pairs",
      "No pairs yet",
      "Each pair appears here with its reason. Save a round, and later ones will not repeat it.",
    );
  const columns = { Round: (row) => row.round, Pairs: (row) => row.pairs, "Saved (UTC)": (row) => row.saved };
  return [h("h2", "Saved rounds, whose pairs are not repeated"), table("Saved rounds", rounds, columns)];
}

export function assignment(job) {
  const { rows, short } = job.tables;
  const [summary, ...notes] = job.notes;
  const ofPeople = job.kind === "match-people";
  const who = ofPeople
    ? { First: (row) => personLink(row.first_id, row.first), Second: (row) => personLink(row.second_id, row.second) }
    : { Paper: (row) => row.title, Reviewer: (row) => personLink(row.reviewer_id, row.reviewer) };
  const matches = () =>
    listed("Matches", rows, { ...who, Fit: (row) => row.score, Reason: (row) => h("span.muted", row.reason) });
  const shortfalls = () =>
    listed("Who is short", short, {
      [ofPeople ? "Person" : "Paper"]: (row) => row.name,
      Has: (row) => row.has,
      Wanted: (row) => row.wanted,
      "What to relax": (row) => inFormWords(row.advice),
    });
  const title = `${counted(rows.total, ofPeople ? "pair" : "review")}, ${short.total ? number(short.total) : "none"} short`;
  const lists = { ...(rows.total && { Matches: matches }), ...(short.total && { "Who is short": shortfalls }) };
  return h(
    "div.stack",
    h(
      "div.row",
      h("h2.grow.roomy", title),
      ofPeople && rows.total > 0 && button("Save as a round", () => saveRound(job)),
      downloads(job),
    ),
    notice(short.total ? "warning" : "good", summary),
    notes.map((note) => notice("warning", inFormWords(note))),
    rows.total && short.total ? switcher("List", lists) : Object.values(lists).map((make) => make()),
  );
}

function listed(label, { rows, total }, columns) {
  return [
    table(label, rows, columns),
    total > rows.length &&
      h("p.muted.small", `The page lists the first ${number(rows.length)}. The Excel file has them all.`),
  ];
}

/** Advice names the command line's options. */
function inFormWords(advice) {
  return advice.replace(/--([a-z-]+)/g, (option, name) => {
    const label = LABELS[name.replaceAll("-", "_")];
    return label ? `“${label}”` : option;
  });
}

function saveRound(job) {
  const submit = async ({ name = "" }) => toast((await run("/rounds", { name, job: job.id })).notes[0]);
  const name = field(
    "Name",
    h("input", { name: "name", required: true, maxlength: 100 }),
    "Later rounds will not repeat these pairs. Nobody is told.",
  );
  return ask("Save as a round", { label: "Save", submit }, name);
}
