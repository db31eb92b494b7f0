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

/** `peers` are drawn too, each hanging on the person by a dashed line. */
export async function neighbourhood(id, peers = []) {
  const { nodes: [centre, ...around], edges } = await get(`${researcher(id)}/neighbourhood`, { limit: MOST_NEIGHBOURS });
  const tieTo = (other) => edges.find((edge) => edge.source === centre.id && edge.target === other.id);
  const suggested = peers.slice(0, MOST_SUGGESTED).map((peer) => ({ id: peer.peer_id, name: peer.peer, kind: "suggested" }));
  const others = [...suggested, ...around.map((other) => ({ ...other, ...tieTo(other) }))];
  if (others.length === 0) return empty("people", "No ties to show", "Co-authors and one’s own contacts appear here.");

  const node = (someone, looks) => ({ id: someone.id, label: someone.name, href: profileAddress(someone.id), ...looks });
  const size = (other) => (other.papers ? Math.min(11, 3.5 + 2 * Math.sqrt(other.papers)) : 7);
  const nodes = [node(centre, { class: "centre", radius: 12 }), ...others.map((other) => node(other, { class: KINDS[other.kind][1], radius: size(other) }))];
  const lines = [
    ...edges.map((edge) => ({ ...edge, width: Math.min(3, Math.sqrt(edge.papers || 1)), title: told(edge) })),
    ...suggested.map((peer) => ({ source: centre.id, target: peer.id, dashed: true, width: 1.5 })),
  ];
  const kinds = new Set(others.map((other) => other.kind));
  return [network(`The neighbourhood of ${centre.name}`, nodes, lines), legend([...kinds].map((kind) => KINDS[kind]))];
}

export async function introductionPath(from, to) {
  const { nodes, edges } = await get(`${researcher(from)}/path`, { to });
  if (nodes.length === 0) return h("p.muted", "No chain of co-authors leads from you to them.");
  const step = (someone, place) => h("li", person(someone), edges[place] && h("p.tie.muted", h("span.small", told(edges[place]))));
  return h("ol.path", { "aria-label": "Introduction path" }, nodes.map(step));
}
