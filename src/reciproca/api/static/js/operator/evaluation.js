import { h } from "../dom.js";
import { checkbox, form, numberField, switcher } from "../ui/forms.js";
import { screen } from "../ui/layout.js";
import { empty, region } from "../ui/states.js";
import { siteField } from "../views/asking.js";
import { PEER_MODELS } from "../views/peers.js";
import { expertCharts, peerCharts } from "./evaluation-charts.js";
import { run } from "./jobs.js";

const MODELS = [...PEER_MODELS, ["adamic-adar", "Adamic–Adar"], ["popularity", "Popularity"]];

export function evaluation() {
  const lead = "Each model learns from this community’s past, and is judged on what happened next.";
  return screen("Evaluation", lead, switcher("What to evaluate", { Peers: peers, Experts: experts }));
}

function peers() {
  const request = (values) => ({
    splits: values.splits,
    variants: values.variants,
    models: MODELS.map(([name]) => name).filter((name) => values[name]),
  });
  const models = h(
    "div.row.wide",
    { role: "group", "aria-label": "Models" },
    MODELS.map(([name, label]) => checkbox(label, name, true)),
  );
  const variants = checkbox("Also vary each model’s parts, which takes much longer", "variants");
  return study("peers", request, peerCharts, models, h("div.fields.short", splits(3)), variants);
}

function experts() {
  return study("experts", (values) => values, expertCharts, h("div.fields.short", splits(4), siteField()));
}

const splits = (count) => numberField("Time splits", "splits", count, { max: 9 });

function study(subject, request, charts, ...fields) {
  const result = region(
    empty(
      "chart",
      "No results yet",
      "A run can take some minutes. It goes on if you leave, and the overview links to its result.",
    ),
  );
  const submit = (values) =>
    result.load(async (show) => charts(await run(`/evaluations/${subject}`, request(values), show)));
  return [h("div.card", form({ label: "Run evaluation", submit }, fields)), result];
}
