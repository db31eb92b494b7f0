import { h } from "../dom.js";
import { counted, sentence } from "../format.js";
import { table } from "../ui/layout.js";
import { personLink } from "../ui/people.js";
import { notice } from "../ui/states.js";
import { download } from "./jobs.js";

/** What a preview or an import found. */
export function importReport(job) {
  const { files, problems, forecast, changes, rejected, unmatched_staff: unmatched } = job.tables;
  const effect = forecast
    ? table("What would change", forecast.rows, {
        What: (row) => sentence(row.kind),
        "Would be added": (row) => row.added,
        "Known already": (row) => row.joined,
      })
    : table("What changed", changes.rows, {
        What: (row) => sentence(row.table),
        Written: (row) => row.written,
        Removed: (row) => row.removed,
      });
  return h(
    "div.stack",
    h(
      "div.columns",
      table("Files", files.rows, {
        File: (row) => row.file,
        "Read as": (row) => row.kind,
        Records: (row) => row.records,
        "Left out": (row) => row.left_out,
      }),
      (forecast ?? changes).total ? effect : notice("good", "The database holds all of this already."),
    ),
    problems.rows.map(problem),
    rejected.total > 0 && h("div.row", download(job, "Records left out", { table: "rejected" })),
    job.notes.map((note) => h("p.muted.small", note)),
    unmatched.total > 0 && withoutPapers(unmatched, !forecast),
  );
}

function problem({ file, cause, count, lines, skipped }) {
  const where = `${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}${count > lines.length ? " and more" : ""}`;
  return notice(
    "warning",
    h("strong", file),
    `: ${counted(count, "record")} ${skipped ? "left out" : "kept in part"}: ${cause} (${where})`,
  );
}

function withoutPapers({ rows, total }, areStored) {
  const columns = {
    Name: (row) => personLink(areStored && row.id, row.name),
    Status: (row) => row.status,
    Candidates: (row) => [row.candidates].flat().join("; "),
  };
  return h(
    "details",
    h("summary", `${counted(total, "listed person", "listed people")} without a paper`),
    table("People without a paper", rows, columns),
  );
}
