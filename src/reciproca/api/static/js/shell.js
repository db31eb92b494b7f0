// The menu and the search box around every screen.

import { call, isOperator, session } from "./api.js";
import { fill, h } from "./dom.js";
import { screens } from "./screens.js";
import { toggleTheme } from "./theme.js";
import { button, iconButton } from "./ui/forms.js";
import { icon } from "./ui/icons.js";
import { brand } from "./ui/layout.js";
import { avatar, profileAddress } from "./ui/people.js";
import { picker } from "./ui/picker.js";
import { empty, region } from "./ui/states.js";
import { waitingCount } from "./views/contacts.js";

/** Draws the frame in `root`, and returns the function that shows the current address in it. */
export function shell(root) {
  const content = region();
  const main = h("main", { tabindex: -1 }, content);
  const menu = h(
    "nav",
    { "aria-label": "Main" },
    screens()
      .filter((screen) => screen.label)
      .map(menuEntry),
  );
  const sidebar = h("aside.sidebar", brand(), menu, account());
  fill(
    root,
    h(
      "div.shell",
      button("Skip to content", () => main.focus(), { kind: "skip" }),
      sidebar,
      topbar(),
      main,
    ),
  );

  const kept = new Map();
  async function made(path, argument) {
    const screen = screens().find((known) => known.path === path);
    if (!screen)
      return empty("search", "There is no such page", "It may be for someone else, or the address has a slip.");
    const element = kept.get(path) ?? (await screen.make(argument));
    if (screen.kept) kept.set(path, element);
    return element;
  }

  return async (moveFocus) => {
    const [, path = "", argument = ""] = location.hash.split("/");
    for (const link of menu.querySelectorAll("a")) link.ariaCurrent = link.hash === `#/${path}` ? "page" : null;
    menu.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    if (moveFocus) main.focus();
    scrollTo(0, 0);
    await content.load(() => made(path, decodeURIComponent(argument)));
    document.title = [main.querySelector("h1")?.textContent, "Reciproca"].filter(Boolean).join(" · ");
  };
}

function menuEntry({ path, label, symbol, group }) {
  return [
    group && h("p", group),
    h("a", { href: `#/${path}` }, icon(symbol), label, path === "inbox" && waitingCount()),
  ];
}

function account() {
  const name = isOperator() ? "Operator" : session.person.name;
  const who = isOperator() ? name : h("a", { href: profileAddress(session.person.id) }, name);
  const signOut = async () => {
    await call("DELETE", "/session");
    location.replace("/");
  };
  return h("div.account", avatar(name), h("span.grow.plain", who), iconButton("leave", "Sign out", signOut));
}

function topbar() {
  const search = picker(
    { "aria-label": "Search people", placeholder: "Search people", "aria-keyshortcuts": "/" },
    (person) => {
      location.hash = profileAddress(person.id);
    },
  );
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    search.querySelector("input").focus();
  });
  return h("header.topbar", search, iconButton("theme", "Switch between light and dark", toggleTheme));
}
