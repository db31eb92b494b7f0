// Fruchterman and Reingold's layout. It starts from a spiral and uses no chance, so one graph always looks the same.

const STEPS = 250;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GRAVITY = 0.35; // keeps parts that have no link between them in view

/** A point from 0 to 1 on each axis for each of `count` nodes. `links` are pairs of node numbers. */
export function layOut(count, links) {
  const points = Array.from({ length: count }, (_, place) => ({
    x: Math.sqrt(place) * Math.cos(place * GOLDEN_ANGLE),
    y: Math.sqrt(place) * Math.sin(place * GOLDEN_ANGLE),
    degree: 0,
  }));
  for (const end of links.flat()) points[end].degree += 1;
  for (let step = 0; step < STEPS; step++) {
    for (const point of points) Object.assign(point, { dx: -GRAVITY * point.x, dy: -GRAVITY * point.y });
    points.forEach((one, place) => {
      for (let other = 0; other < place; other++) push(one, points[other], (distance) => 1 / distance);
    });
    for (const [from, to] of links) {
      // Links within a clique pull less, or its members would sit on top of each other.
      const slack = Math.max(3, Math.min(points[from].degree, points[to].degree));
      push(points[from], points[to], (distance) => -(distance ** 2) / slack);
    }
    const longestMove = 0.6 * (1 - step / STEPS);
    for (const point of points) {
      const scale = Math.min(1, longestMove / (Math.hypot(point.dx, point.dy) || 1));
      point.x += point.dx * scale;
      point.y += point.dy * scale;
    }
  }
  const [across, down] = ["x", "y"].map((axis) => spanning(points.map((point) => point[axis])));
  return points.map(({ x, y }) => ({ x: across(x), y: down(y) }));
}

function push(one, other, force) {
  const [x, y] = [one.x - other.x, one.y - other.y];
  const distance = Math.max(Math.sqrt(x * x + y * y), 0.01);
  const strength = force(distance) / distance;
  one.dx += x * strength;
  one.dy += y * strength;
  other.dx -= x * strength;
  other.dy -= y * strength;
}

function spanning(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most - least < 0.5 ? 0.5 : (value - least) / (most - least));
}
