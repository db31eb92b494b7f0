import { post } from "../api.js";
import { h } from "../dom.js";
import { field, form } from "../ui/forms.js";
import { formAndResult, screen } from "../ui/layout.js";
import { empty, region } from "../ui/states.js";
import { loadContacts } from "./contacts.js";
import { filterFields, peerCards } from "./peers.js";

export function abstract() {
  const result = region(
    empty("text", "Start from an idea", "The people closest to your text appear here, each with the reasons."),
  );
  const submit = (values) =>
    result.load(async () => {
      const [{ peers }] = await Promise.all([post("/peers", { text: "", ...values }), loadContacts()]);
      return peerCards(peers, "Try a longer text, or loosen a filter.");
    });
  const text = field("Abstract or interests", h("textarea", { name: "text", rows: 10, required: true }));
  const asked = form(
    { label: "Find peers", symbol: "search", submit },
    text,
    h("details", h("summary", "Filters"), filterFields()),
  );
  return screen(
    "Peers for a text",
    "Paste an abstract, a proposal or a few interests. The text is not stored.",
    formAndResult(asked, result),
  );
}
