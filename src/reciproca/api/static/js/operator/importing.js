// Drop files, read the preview, and only then import.

import { signIn } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { dropzone } from "../ui/dropzone.js";
import { button, checkbox, field, form, select } from "../ui/forms.js";
import { screen } from "../ui/layout.js";
import { notice, region } from "../ui/states.js";
import { importReport } from "./import-report.js";
import { run, send } from "./jobs.js";

const KINDS =
  "CSV and Excel tables, BibTeX, RIS, Scopus, Web of Science, PubMed, OpenAlex, dblp, edge lists and Stack Exchange dumps";
const DATE_ORDERS = [
  ["", "As the file shows"],
  ["true", "Day first: 31/01"],
  ["false", "Month first: 01/31"],
];

export function importing() {
  const chosen = h("div.stack");
  const zone = dropzone("Drop files or a folder here, or choose files", KINDS, {
    multiple: true,
    onfiles: (files) => fill(chosen, batch(files)),
  });
  return screen(
    "Import",
    "Each file’s kind is recognised. Nothing is stored until you have seen the preview and agreed.",
    zone,
    chosen,
  );
}

function batch(files) {
  const result = region();
  let upload;

  const preview = (options) =>
    result.load(async (show) => {
      upload ??= await send(files, show);
      const job = await run("/imports", { upload, ...options, dry_run: true }, show).catch((error) => {
        settings.open = true; // the fix is often among them
        throw error;
      });
      const go = button(`Import ${counted(files.length, "file")}`, () => store(options), {
        kind: "primary",
        symbol: "upload",
      });
      const cancel = button("Cancel", () => element.remove(), { kind: "quiet" });
      return [h("div.row", h("h2.grow", "Preview"), cancel, go), importReport(job)];
    });

  // It takes the options of the preview, whatever the form says by now.
  const store = (options) =>
    result.load(async (show) => {
      const job = await run("/imports", { upload, ...options }, show);
      await signIn(); // there may be a new Q&A site
      settings.remove();
      return [
        notice("good", "Imported. Next, ", h("a", { href: "#/duplicates" }, "check for duplicates"), "."),
        importReport(job),
      ];
    });

  const settings = h("details.card", h("summary", "Options"), optionsForm(preview));
  const element = h("div.stack", result, settings);
  preview({});
  return element;
}

function optionsForm(preview) {
  function submit({ day_first: dayFirst, columns, ...options }) {
    const pairs = columns
      ?.split(";")
      .filter((pair) => pair.trim())
      .map((pair) => pair.split(/=(.*)/, 2).map((part) => part.trim()));
    return preview({
      ...options,
      day_first: dayFirst && dayFirst === "true",
      columns: pairs && Object.fromEntries(pairs),
    });
  }
  return form(
    { label: "Preview again", submit },
    h(
      "div.fields",
      field("Source", h("input", { name: "source" }), "Labels the import, and names a Q&A site."),
      field("Encoding", h("input", { name: "encoding", placeholder: "utf-8" }), "For example, cp1252."),
      field("Dates", select({ name: "day_first" }, DATE_ORDERS)),
      field(
        "Other headers",
        h("input", { name: "columns", pattern: "([^=;]+=[^;]+;?)+" }),
        "As in name=Mitarbeiter; email=Post",
      ),
    ),
    checkbox("Replace the source: remove whatever these files no longer hold", "replace"),
  );
}
