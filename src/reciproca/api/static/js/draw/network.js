import { svg } from "../dom.js";
import { shortened } from "../format.js";
import { LETTER_WIDTH, responsive } from "./canvas.js";
import { layOut } from "./forces.js";

const MARGIN = { x: 44, y: 26 };
const LINE_HEIGHT = 13;

/**
 * Nodes have id, label and class, and may have radius and href. Earlier ones get their label placed first.
 * Edges have source and target (ids), and may have width, class and title.
 */
export function network(description, nodes, edges) {
  const places = new Map(nodes.map((node, place) => [node.id, place]));
  const drawn = edges.filter((edge) => places.has(edge.source) && places.has(edge.target));
  const links = drawn.map((edge) => [places.get(edge.source), places.get(edge.target)]);
  const shares = layOut(nodes.length, links);

  return responsive((width) => {
    const height = Math.min(560, Math.max(340, width * 1.15), 120 + 40 * nodes.length);
    const points = shares.map(({ x, y }, place) => ({
      x: MARGIN.x + x * (width - 2 * MARGIN.x),
      y: MARGIN.y + y * (height - 2 * MARGIN.y),
      radius: nodes[place].radius ?? 7,
    }));
    const lines = drawn.map((edge, place) => line(edge, ...links[place].map((end) => points[end])));
    const label = labeller(points, width);
    const marks = nodes.map((node, place) => {
      const { x, y, radius } = points[place];
      const attributes = { class: node.class, href: node.href, "aria-label": node.label };
      const mark = svg(
        node.href ? "a.node" : "g.node",
        attributes,
        svg("title", node.label),
        svg("circle", { cx: x, cy: y, r: radius }),
        label(node.label, points[place]),
      );
      for (const event of ["pointerenter", "focus"]) mark.addEventListener(event, () => highlight(place));
      for (const event of ["pointerleave", "blur"]) mark.addEventListener(event, () => highlight(null));
      return mark;
    });
    function highlight(chosen) {
      const near = new Set([chosen, ...links.filter((ends) => ends.includes(chosen)).flat()]);
      lines.forEach((element, place) => element.classList.toggle("near", links[place].includes(chosen)));
      marks.forEach((element, place) => element.classList.toggle("near", near.has(place)));
    }
    return svg(
      "svg.drawing.network",
      { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": description },
      lines,
      marks,
    );
  });
}

function line(edge, from, to) {
  const attributes = { x1: from.x, y1: from.y, x2: to.x, y2: to.y, "stroke-width": edge.width ?? 1, class: edge.class };
  return svg("line", attributes, edge.title && svg("title", edge.title));
}

/** Puts each label where it covers nothing. One that has no such place shows only on hover or focus. */
function labeller(points, width) {
  const taken = points.map(({ x, y, radius }) => ({ x, y, width: 2 * radius - 2, height: 2 * radius - 2 }));
  const overlap = (one, other) =>
    2 * Math.abs(one.x - other.x) < one.width + other.width &&
    2 * Math.abs(one.y - other.y) < one.height + other.height;
  return (name, { x, y, radius }) => {
    const text = shortened(name, 22);
    const size = { width: text.length * LETTER_WIDTH, height: LINE_HEIGHT };
    const [beside, below] = [radius + 3 + size.width / 2, radius + 1 + LINE_HEIGHT / 2];
    const inside = (centre) => Math.min(width - size.width / 2, Math.max(size.width / 2, centre));
    const options = [
      [0, below],
      [0, -below],
      [beside, 0],
      [-beside, 0],
    ].map(([dx, dy]) => ({ x: inside(x + dx), y: y + dy, ...size }));
    const free = options.find((option) => !taken.some((box) => overlap(option, box)));
    if (free) taken.push(free);
    const at = free ?? options[0];
    return svg("text", { x: at.x, y: at.y, dy: "0.35em", "text-anchor": "middle", class: !free && "crowded" }, text);
  };
}
