import { signIn } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../ui/forms.js";
import { brand } from "../ui/layout.js";
import { notice } from "../ui/states.js";

export function gate(problem) {
  async function submit({ pasted }) {
    const [, inLink] = pasted.split("#token=");
    await signIn(inLink ? decodeURIComponent(inLink) : pasted);
    location.reload();
  }
  const input = h("input", {
    name: "pasted",
    type: "password",
    required: true,
    pattern: ".*\\S.*",
    autocomplete: "current-password",
  });
  return h(
    "main.gate",
    h(
      "div.card.stack",
      brand(),
      h("h1", "Find the people who would say yes"),
      h("p.muted", "Open your personal link to sign in. If you have none, ask whoever runs this community."),
      problem && notice("failed", problem),
      form({ label: "Sign in", submit }, field("Link or token", input)),
    ),
  );
}
