// Run a query from the cookbook or, if the service allows it, one's own.

import { get, post, session } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../format.js";
import { field, form, select } from "../ui/forms.js";
import { screen } from "../ui/layout.js";
import { picker } from "../ui/picker.js";
import { empty, region } from "../ui/states.js";
import { queryResult } from "./query-result.js";

const PERSON_PARAMETERS = { who: "Person", other: "Other person" };
// Texts and comments are matched too, so that a $ inside one is passed over.
const PARAMETER = /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\/\/.*|\/\*[^]*?\*\/|\$(\w+)/g;
const OWN = {
  name: "your-own-query",
  description: "Any statement that only reads. Return nodes and relationships to see them drawn",
  query:
    "MATCH (person:Researcher)-[wrote:AUTHORED]->(paper:Paper)\nRETURN person, wrote, paper\nORDER BY paper.year DESC, paper.id LIMIT 50",
};

export async function explorer() {
  const { queries } = await get("/cookbook");
  const recipes = session.allow_cypher ? [OWN, ...queries] : queries;
  const result = region(
    empty("code", "Run a query", "Its rows appear here as a table, and as a graph where they form one."),
  );
  const choice = select(
    { onchange: choose },
    recipes.map(({ name }) => [name, sentence(name)]),
  );
  const description = h("span");
  const editor = h("textarea.code", {
    spellcheck: "false",
    required: true,
    readonly: !session.allow_cypher,
    oninput: showParameters,
  });
  const parameters = h("div.fields");
  const fields = new Map();
  const recipe = () => recipes[choice.selectedIndex];

  function choose() {
    editor.value = recipe().query;
    editor.rows = Math.min(14, editor.value.split("\n").length + 1);
    fill(description, `${recipe().description}.`);
    showParameters();
  }

  function showParameters() {
    const names = new Set([...editor.value.matchAll(PARAMETER)].map((match) => match[1]).filter(Boolean));
    for (const name of names) if (!fields.has(name)) fields.set(name, parameterField(name));
    fill(
      parameters,
      [...names].map((name) => fields.get(name)),
    ).hidden = names.size === 0;
  }

  function submit(values) {
    const query = recipe() !== OWN && editor.value === recipe().query ? recipe().name : editor.value;
    return result.load(async () => queryResult(await post("/cypher", { query, parameters: values }), values));
  }

  choose();
  const hint = session.allow_cypher
    ? "Ctrl+Enter runs it."
    : ["To edit it, start the service with ", h("code", "--allow-cypher"), "."];
  const asked = form(
    { label: "Run", submit },
    field("Query", choice, description),
    field("Cypher", editor, hint),
    parameters,
  );
  return screen(
    "Explorer",
    "Ask the graph in Cypher. Queries only read, and they see everyone’s private contacts.",
    h("div.card", asked),
    result,
  );
}

function parameterField(name) {
  const attributes = { name, required: true };
  if (!Object.hasOwn(PERSON_PARAMETERS, name)) return field(sentence(name), h("input", attributes));
  return field(
    PERSON_PARAMETERS[name],
    picker(attributes, (person) => person.id),
  );
}
