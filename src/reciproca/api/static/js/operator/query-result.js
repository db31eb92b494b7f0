// A query's rows as a table and, where they form one, as a graph.

import { h } from "../dom.js";
import { hue, legend } from "../draw/canvas.js";
import { network } from "../draw/network.js";
import { counted } from "../format.js";
import { switcher } from "../ui/forms.js";
import { table } from "../ui/layout.js";
import { profileAddress } from "../ui/people.js";
import { empty, notice } from "../ui/states.js";

const MOST_DRAWN = 150;

export function queryResult(result, parameters) {
  const { columns, rows, truncated } = result;
  if (rows.length === 0) return empty("search", "No rows", "The query ran, and nothing matches it.");
  const graph = result.nodes.length ? returnedGraph(result) : impliedGraph(result, parameters);
  const asTable = () =>
    table(
      "Result",
      rows,
      columns.map((name) => [name, (row) => cell(row[name])]),
    );
  return [
    truncated
      ? notice("warning", `These are the first ${counted(rows.length, "row")}. Narrow the query to see the rest.`)
      : h("h2", counted(rows.length, "row")),
    graph.nodes.length ? switcher("View", { Table: asTable, Graph: () => drawing(graph) }) : asTable(),
  ];
}

/** Numbers become text, since a year or an id must not get a thousands separator. */
function cell(value) {
  if (value === null) return h("span.muted", "null");
  if (Array.isArray(value))
    return h(
      "span.row",
      value.map((item) => h("span", cell(item))),
    );
  if (typeof value === "number" && !Number.isInteger(value)) return value;
  if (typeof value !== "object") return String(value);
  if (value._type) return h("code.muted", value._type);
  if (!value._label) return h("code", JSON.stringify(value));
  const properties = Object.entries(value).filter(([name, item]) => name !== "_label" && item !== null);
  const caption = String(value.name ?? value.title ?? value.id ?? value._label);
  return h(
    "details",
    h("summary", caption),
    properties.map(([name, item]) => h("p.small", h("span.muted", `${name} `), String(item))),
  );
}

function returnedGraph({ nodes, relationships }) {
  return {
    nodes: nodes.map(({ id, label, caption, properties }) => ({
      id,
      label: caption,
      kind: label,
      person: label === "Researcher" && properties.id,
    })),
    edges: relationships.map((tie) => ({ ...tie, title: tie.type })),
  };
}

/** The cookbook returns plain values: pairs of people, chains of names, or people around those who were asked about. */
function impliedGraph({ rows }, { who, other }) {
  const someone = (id, label = id) => ({ id, label: String(label), kind: "Researcher", person: id });
  const chains = rows.flatMap((row) => {
    if (row.first_id && row.second_id) return [[someone(row.first_id, row.first), someone(row.second_id, row.second)]];
    if (typeof row.chain === "string")
      return [row.chain.split(" > ").map((name) => ({ ...someone(name), person: null }))];
    const centres = row.id && row.name ? [who, other].filter(Boolean) : [];
    return centres.map((centre) => [{ ...someone(centre), kind: "Asked about" }, someone(row.id, row.name)]);
  });
  return {
    nodes: [...new Map(chains.flat().map((node) => [node.id, node])).values()],
    edges: chains.flatMap((chain) =>
      chain.slice(1).map((node, place) => ({ source: chain[place].id, target: node.id })),
    ),
  };
}

function drawing({ nodes, edges }) {
  const shown = nodes.slice(0, MOST_DRAWN);
  const kinds = [...new Set(shown.map((node) => node.kind))];
  const styled = shown.map((node) => ({
    ...node,
    class: hue(kinds.indexOf(node.kind)),
    href: node.person && profileAddress(node.person),
  }));
  return h(
    "div.card.stack",
    network("The result as a graph", styled, edges),
    legend(kinds.map((kind, place) => [kind, hue(place)])),
    nodes.length > MOST_DRAWN &&
      h("p.muted.small", `The first ${MOST_DRAWN} of ${counted(nodes.length, "node")} are drawn.`),
  );
}
