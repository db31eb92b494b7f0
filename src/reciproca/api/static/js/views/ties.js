// Who is linked to whom: a person's neighbourhood, and the path to an introduction.

import { get, researcher } from "../api.js";
import { h } from "../dom.js";
import { legend } from "../draw/canvas.js";
import { network } from "../draw/network.js";
import { counted } from "../format.js";
import { person, profileAddress } from "../ui/people.js";
import { empty } from "../ui/states.js";

const MOST_NEIGHBOURS = 20;
const MOST_SUGGESTED = 5;
const KINDS = { coauthor: ["Co-author", "hue-7"], contact: ["Contact", "hue-2"], suggested: ["Suggested", "hue-0"] };

const told = (edge) => (edge.kind === "coauthor" ? `${counted(edge.papers, "paper")} together` : "In touch");

/** The first `peers` are drawn too, each with the chain of people who could introduce them. */
export async function neighbourhood(id, peers = []) {
  const suggested = peers.slice(0, MOST_SUGGESTED).map((peer) => ({ id: peer.peer_id, name: peer.peer }));
  const [near, ...paths] = await Promise.all([
    get(`${researcher(id)}/neighbourhood`, { limit: MOST_NEIGHBOURS - suggested.length }),
    ...suggested.map((peer) => get(`${researcher(id)}/path`, { to: peer.id })),
  ]);
  const [centre] = near.nodes;
  const chains = paths.filter((path) => path.nodes.length === 3); // a longer one would crowd the drawing
  const people = unique(
    [centre, ...suggested, ...[...chains, near].flatMap((part) => part.nodes)],
    (someone) => someone.id,
  );
  if (people.length === 1) return empty("people", "No ties to show", "Co-authors and one’s own contacts appear here.");

  const onward = chains.flatMap((chain) => chain.edges).map((edge) => ({ ...edge, class: "onward" }));
  const ties = unique([...onward, ...near.edges], (edge) => JSON.stringify([edge.source, edge.target].sort()));
  const unreached = suggested.filter((peer) => !onward.some((edge) => edge.target === peer.id));
  const lines = [
    ...ties.map((edge) => ({ ...edge, width: Math.min(3, Math.sqrt(edge.papers || 1)), title: told(edge) })),
    ...unreached.map((peer) => ({ source: centre.id, target: peer.id, class: "onward dashed" })),
  ];
  const nodes = people.map((someone) => {
    const node = { id: someone.id, label: someone.name, href: profileAddress(someone.id) };
    if (someone === centre) return { ...node, class: "centre", radius: 12 };
    const { kind = "suggested", papers } =
      ties.find((edge) => edge.source === centre.id && edge.target === someone.id) ?? {};
    return { ...node, kind, class: KINDS[kind][1], radius: papers ? Math.min(11, 3 + 2 * Math.sqrt(papers)) : 8 };
  });
  const kinds = unique(nodes.slice(1), (node) => node.kind).map((node) => KINDS[node.kind]);
  return [network(`The neighbourhood of ${centre.name}`, nodes, lines), legend(kinds)];
}

export async function introductionPath(from, to) {
  const { nodes, edges } = await get(`${researcher(from)}/path`, { to });
  if (nodes.length === 0) return h("p.muted", "No chain of co-authors leads from you to them.");
  const step = (someone, place) =>
    h("li", person(someone), edges[place] && h("p.tie.muted", h("span.small", told(edges[place]))));
  return h("ol.path", { "aria-label": "Introduction path" }, nodes.map(step));
}

/** The first item with each key. */
function unique(items, key) {
  const seen = new Set();
  return items.filter((item) => !seen.has(key(item)) && seen.add(key(item)));
}
