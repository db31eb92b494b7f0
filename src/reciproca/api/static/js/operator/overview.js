import { get } from "../api.js";
import { h } from "../dom.js";
import { moment, sentence } from "../format.js";
import { button } from "../ui/forms.js";
import { card, figures, screen } from "../ui/layout.js";
import { person } from "../ui/people.js";
import { empty, region } from "../ui/states.js";
import { expertCharts, peerCharts } from "./evaluation-charts.js";
import { importReport } from "./import-report.js";
import { finished, run } from "./jobs.js";
import { assignment } from "./matching.js";

const COUNTED = ["researchers", "papers", "institutions", "contacts", "questions", "answers"];
const TONES = { done: "good", failed: "warning" };
const RESULTS = {
  import: ["Import", importReport],
  "evaluate-peers": ["Evaluation of peers", peerCharts],
  "evaluate-experts": ["Evaluation of experts", expertCharts],
  "match-people": ["Matching of people", assignment],
  "match-papers": ["Matching of reviewers", assignment],
};

export async function overview() {
  const [stats, { researchers }] = await Promise.all([get("/stats"), get("/researchers", { limit: 8 })]);
  const toImport = h("a.button.primary", { href: "#/import" }, "Import files");
  const content = stats.counts.researchers
    ? [
        figures(COUNTED.map((name) => [sentence(name), stats.counts[name]])),
        h(
          "div.columns",
          card(
            "Most papers and answers",
            h(
              "ul.divided",
              researchers.map((someone) => h("li", person(someone))),
            ),
          ),
          h("div.stack", models(stats), card("Recent work", region(recentJobs))),
        ),
      ]
    : empty(
        "upload",
        "Nobody is here yet",
        "Start with papers, a contact log, a table of people or a Q&A site.",
        toImport,
      );
  return screen("Overview", "What this community holds, and what the service has been doing.", content);
}

/** The result of a job, which outlasts the screen that started it. */
export async function earlierJob(id) {
  const { kind, created } = await get(`/jobs/${encodeURIComponent(id)}`);
  const [title, draw] = RESULTS[kind] ?? [sentence(kind), () => h("p", "It is done.")];
  return screen(
    title,
    `Started ${moment(created)}.`,
    region(async (show) => draw(await finished(id, show))),
  );
}

function models(stats) {
  const told = ({ refitting, models_ready_since: since }) =>
    h(
      "p.muted",
      refitting ? "They are being fitted now. Lists are served meanwhile." : `Ready since ${moment(since)}.`,
    );
  const state = region(told(stats));
  const refit = () =>
    state.load(async (show) => {
      await run("/refits", undefined, show);
      return told(await get("/stats"));
    });
  return card("Models", state, h("div.row", button("Refit now", refit)));
}

async function recentJobs() {
  const { jobs } = await get("/jobs");
  const title = ({ id, kind }) =>
    kind in RESULTS ? h("a", { href: `#/jobs/${id}` }, RESULTS[kind][0]) : sentence(kind);
  const entry = (job) =>
    h(
      "li.row",
      h("div.grow", title(job), h("p.muted.small", job.error ?? moment(job.created))),
      h("span.chip", { class: TONES[job.state] }, sentence(job.state)),
    );
  return jobs.length
    ? h("ul.divided", jobs.slice(0, 10).map(entry))
    : h("p.muted", "Imports, matchings and evaluations are listed here until the service stops.");
}
