import { call, get, researcher, session } from "../api.js";
import { h } from "../dom.js";
import { checkbox, field, form, numberField } from "../ui/forms.js";
import { card, screen } from "../ui/layout.js";
import { toast } from "../ui/states.js";

export async function settings() {
  const path = `${researcher(session.person.id)}/settings`;
  const saved = await get(path);
  async function submit(values) {
    await call("PATCH", path, { interests: "", ...values });
    toast("Saved. Your next list follows it.");
  }
  const interests = h("textarea", { name: "interests", rows: 5, maxlength: 10_000 }, saved.interests);
  const capacity = {
    min: 0,
    max: 1000,
    placeholder: 5,
    hint: "The most that you are asked to answer. With 0, you are never asked.",
  };
  const parts = [
    card(
      "Your work",
      field(
        "Interests",
        interests,
        "What you work on now, or would like to. They show on your profile, and steer your peers.",
      ),
    ),
    card("Your time", numberField("Questions a week", "capacity", saved.capacity, capacity)),
    card(
      "Taking part",
      checkbox("Opt out of suggestions", "opted_out", saved.opted_out),
      h(
        "p.muted.small",
        "You are then never suggested as a peer, an expert or a go-between, and get no peers yourself. Your profile stays. You can come back at any time.",
      ),
    ),
  ];
  return screen(
    "Settings",
    "What you say here outlasts any later import.",
    h("div.narrow", form({ label: "Save", submit }, parts)),
  );
}
