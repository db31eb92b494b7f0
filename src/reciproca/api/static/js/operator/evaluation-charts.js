// An evaluation's table of metrics, as charts.

import { fill, h } from "../dom.js";
import { hue, legend } from "../draw/canvas.js";
import { barChart, lineChart } from "../draw/charts.js";
import { sentence } from "../format.js";
import { field, select } from "../ui/forms.js";
import { card, table } from "../ui/layout.js";
import { downloads } from "./jobs.js";

const PEER_METRICS = {
  success_rate: ["Success rate", "The share of lists with someone who became a two-way contact."],
  rc_precision: ["Two-way precision", "The share of suggestions that became two-way contacts."],
  rc_recall: ["Two-way recall", "The share of new two-way contacts that had been suggested."],
  rc_f1: ["Two-way F1", "The harmonic mean of two-way precision and recall."],
  ic_precision: ["First-contact precision", "The share of suggestions that the person went on to write to."],
  ic_recall: ["First-contact recall", "The share of those whom the person wrote to that had been suggested."],
  ic_f1: ["First-contact F1", "The harmonic mean of first-contact precision and recall."],
  mae: ["Mean absolute error", "How far the scores were from what happened. Lower is better."],
  coverage: ["Coverage", "The share of people who are on some list."],
  gini: ["Gini of exposure", "How unevenly the places on the lists are shared. Lower is more even."],
};
const INTERVALS = "Whiskers and bands are 95% intervals.";

const distinct = (rows, column) => [...new Set(rows.map((row) => row[column]))];
const options = (values, label = String) => values.map((value) => [String(value), label(value)]);

export function peerCharts(job) {
  const { rows } = job.tables.metrics;
  const models = distinct(rows, "model");
  const metric = select(
    {},
    options(Object.keys(PEER_METRICS), (name) => PEER_METRICS[name][0]),
  );
  const length = select({}, options(distinct(rows, "k")), "10");
  return explored(job, [field("Metric", metric), field("List length", length)], () => {
    const [title, meaning] = PEER_METRICS[metric.value];
    const measured = rows.filter((row) => row.metric === metric.value);
    const atLength = measured.filter((row) => row.k === Number(length.value));
    const plain = (some, group) => some.filter((row) => !row.variant && row.group === group);
    const varied = atLength.filter((row) => row.variant && row.group === "all");
    const series = models.map((model, place) => ({
      label: model,
      hue: hue(place),
      points: plain(measured, "all")
        .filter((row) => row.model === model)
        .map((row) => ({ ...row, x: row.k })),
    }));
    const charts = [
      bars(`${title} at ${length.value}`, plain(atLength, "all"), models),
      card(
        "By list length",
        lineChart(`${title} by list length`, series, "List length"),
        legend(series.map((line) => [line.label, line.hue])),
      ),
      bars("For newcomers", plain(atLength, "newcomers"), models),
      bars("For established people", plain(atLength, "established"), models),
      distinct(varied, "model").map((model) =>
        bars(
          `Variants of ${model}`,
          varied.filter((row) => row.model === model),
          models,
        ),
      ),
    ];
    return [h("p.muted", `${meaning} ${INTERVALS}`), h("div.halves", charts)];
  });
}

export function expertCharts(job) {
  const { rows } = job.tables.metrics;
  const among = select({}, options(distinct(rows, "among"), sentence));
  return explored(job, [field("Ranked among", among)], () => {
    const measured = rows.filter((row) => row.among === among.value);
    const chart = (metric) =>
      bars(
        sentence(metric),
        measured.filter((row) => row.metric === metric),
        distinct(rows, "model"),
      );
    const meaning = "MRR, Hit@5 and P@1 look for the accepted answerer, and the others for everyone who answered.";
    return [h("p.muted", `${meaning} ${INTERVALS}`), h("div.halves", distinct(measured, "metric").map(chart))];
  });
}

/** Draws again whenever one of the `controls` changes. */
function explored(job, controls, draw) {
  const { columns, rows } = job.tables.metrics;
  const charts = h("div.stack", draw());
  return h(
    "div.stack",
    h(
      "div.row.bottom",
      h("div.fields.short.grow.roomy", { onchange: () => fill(charts, draw()) }, controls),
      downloads(job),
    ),
    charts,
    h(
      "details",
      h("summary", "All figures"),
      table(
        "All figures",
        rows,
        columns.map((name) => [sentence(name), (row) => row[name]]),
      ),
    ),
  );
}

function bars(title, rows, models) {
  const ranked = rows.filter((row) => row.value !== null).sort((one, other) => other.value - one.value);
  const drawn = ranked.map((row) => ({ ...row, label: row.variant || row.model, hue: hue(models.indexOf(row.model)) }));
  return drawn.length > 0 && card(title, barChart(title, drawn));
}
