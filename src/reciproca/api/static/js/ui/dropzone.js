import { fill, h } from "../dom.js";
import { icon } from "./icons.js";

/** A file input that also takes dropped files and folders. Inside a form it is `compact`, and shows the chosen file's name. */
export function dropzone(title, hint, { onfiles, compact, ...attributes }) {
  const input = h("input.unseen", {
    type: "file",
    "aria-label": title,
    onchange: () => take([...input.files]),
    ...attributes,
  });
  const detail = h("span.muted.small", hint);
  const zone = h("label.dropzone", { class: compact && "compact" }, icon("upload"), h("strong", title), detail, input);
  function take(files) {
    if (compact) fill(detail, files.length ? h("span.chip.good", files[0].name) : hint);
    else input.value = ""; // so that the same file can be chosen again once it is corrected
    if (files.length) onfiles?.(files);
  }
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (compact) input.files = event.dataTransfer.files;
    const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    take((await Promise.all(dropped.map(filesOf))).flat());
  });
  return zone;
}

function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()];
}

async function filesUnder(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    for (const inner of batch) files.push(...(await filesUnder(inner)));
  }
}
