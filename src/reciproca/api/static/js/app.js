// Signs in, and then shows the screen that the address names.

import { signIn } from "./api.js";
import { fill } from "./dom.js";
import { shell } from "./shell.js";
import { restoreTheme } from "./theme.js";
import { gate } from "./views/gate.js";

const root = document.getElementById("app");
const linkToken = () => new URLSearchParams(location.hash.slice(1)).get("token");
let navigate;

function lockOut(problem) {
  navigate = null;
  document.title = "Sign in · Reciproca";
  document.querySelector("dialog")?.close();
  fill(root, gate(problem));
}

// Someone else's link starts afresh, so that nothing of the last person's stays in memory.
addEventListener("hashchange", () => (linkToken() ? location.reload() : navigate?.(true)));
addEventListener("signedout", (event) => lockOut(event.detail.message));
// A file that misses its drop zone would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

restoreTheme();
const token = linkToken();
if (token) history.replaceState(null, "", "#/");
signIn(token).then(
  () => {
    navigate = shell(root);
    navigate(false);
  },
  (error) => lockOut((token || error.status !== 401) && error.message),
);
