"""Who is near whom, from the public record of co-authors and from one person's own contacts."""

from itertools import pairwise

import numpy as np

from reciproca.community.database import View
from reciproca.community.directory import Card, Directory, cards, locate
from reciproca.community.mailboxes import Standings
from reciproca.engine.arrays import Array, Sparse

LONGEST_PATH = 6


class Neighbourhoods(Directory):
    def neighbourhood(self, who: str | int, limit: int = 30, *, with_contacts: bool = False) -> dict[str, list[Card]]:
        """nodes (cards, the person's first) and edges (source, target, kind, papers): their closest co-authors.

        `with_contacts` adds those they are in touch with both ways, which is for their own eyes.
        """
        view = self._view()
        row, joint = locate(view, who), view.settled.network.joint_papers
        contacts = Standings.of(view, row).connections.tolist() if with_contacts else []
        coauthors = _coauthors(joint, row).tolist()
        closest = dict.fromkeys([*contacts[: max(limit // 2, limit - len(coauthors))], *coauthors])
        rows = [row, *list(closest)[:limit]]
        among = joint[rows][:, rows].tocoo()
        pairs = {(rows[one], rows[other]) for one, other in zip(among.row, among.col, strict=True) if one < other}
        return _network(view, rows, sorted(pairs | {(row, other) for other in rows[1:]}))

    def introduction_path(self, who: str | int, to: str | int) -> dict[str, list[Card]]:
        """The shortest chain from `who` to `to`, as `neighbourhood` draws it, or nothing.

        Its first step is to a co-author or a contact, and the rest are between co-authors. Nobody who has opted
        out is a go-between.
        """
        view = self._view()
        start, goal, joint = locate(view, who), locate(view, to), view.settled.network.joint_papers
        first = np.r_[_coauthors(joint, start), Standings.of(view, start).connections].astype(int)
        steps = np.full(view.snapshot.size, LONGEST_PATH, np.int8)
        steps[goal], frontier, opted_out = 0, np.array([goal]), view.snapshot.people["opted_out"]
        for distance in range(1, LONGEST_PATH):
            if (steps[first] < LONGEST_PATH).any():
                break
            reached = joint[frontier].indices
            reached = np.unique(reached[steps[reached] == LONGEST_PATH])
            frontier = reached[~opted_out.gather(reached).to_numpy()]
            steps[frontier] = distance
        rows, onward = [start], first
        while rows[-1] != goal:
            if not (steps[onward] < LONGEST_PATH).any():
                return {"nodes": [], "edges": []}
            nearest = np.sort(onward[steps[onward] == steps[onward].min()])
            strength = joint[np.full_like(nearest, rows[-1]), nearest] * joint[np.full_like(nearest, goal), nearest]
            rows.append(int(nearest[strength.argmax()]))  # the go-between whom a reason would name
            onward = _coauthors(joint, rows[-1])
        return _network(view, rows, list(pairwise(rows)))


def _network(view: View, rows: list[int], pairs: list[tuple[int, int]]) -> dict[str, list[Card]]:
    nodes, joint = cards(view, rows), view.settled.network.joint_papers
    shown = {node["id"] for node in nodes}
    ids = {row: id for row, id in zip(rows, view.snapshot.people["id"].gather(rows), strict=True) if id in shown}
    pairs = [(one, other) for one, other in pairs if one in ids and other in ids]
    counts = joint[tuple(np.array(pairs).T)].astype(int).tolist() if pairs else []
    edges = [
        {"source": ids[one], "target": ids[other], "kind": "coauthor" if papers else "contact", "papers": papers}
        for (one, other), papers in zip(pairs, counts, strict=True)
    ]
    return {"nodes": nodes, "edges": edges}


def _coauthors(joint: Sparse, row: int) -> Array:
    """Those with the most joint papers first."""
    theirs = joint[[row]]
    return theirs.indices[np.argsort(-theirs.data, kind="stable")]
