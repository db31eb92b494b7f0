// Long work on the service: wait for it with progress, and offer its files.

import { get, post, Refusal, upload } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { icon } from "../ui/icons.js";
import { progress } from "../ui/states.js";

const FIRST_POLL_MS = 150;
const SLOWEST_POLL_MS = 1000;

/** Starts a job, and resolves to it when it is done. `show` gets an element for each step. */
export async function run(path, body, show) {
  return finished((await post(path, body)).id, show);
}

export async function finished(id, show) {
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(SLOWEST_POLL_MS, 1.5 * pause)) {
    const job = await get(`/jobs/${encodeURIComponent(id)}`);
    if (job.state === "done") return job;
    if (job.state === "failed") throw new Refusal(422, job.error);
    show?.(step(job));
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

export function send(files, show) {
  return upload(files, (share) => show(progress("Sending", share)));
}

export function download(job, label, query) {
  return h(
    "a.button",
    { href: `/api/jobs/${job.id}/download?${new URLSearchParams(query)}`, download: true },
    icon("download"),
    label,
  );
}

export function downloads(job) {
  return [download(job, "Excel", { format: "xlsx" }), download(job, "CSV", { format: "csv" })];
}

function step({ state, progress: now }) {
  if (!now) return progress(state === "waiting" ? "Waiting for earlier work" : "Working");
  return now.total > 1
    ? progress(`${now.label}: ${number(now.done)} of ${number(now.total)}`, now.done / now.total)
    : progress(now.label);
}
