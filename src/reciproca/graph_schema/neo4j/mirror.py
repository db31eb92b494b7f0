"""Keep the public graph in Neo4j in step with the record, by writing only what differs.

The `ReciprocaGraph` node names the revision that the graph shows. While a write of several
transactions is under way it names none, and `drafts` counts such writes, so a reader can tell
whether what it read was whole. Callers hold the writers' lock.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import polars as pl

from reciproca.graph_schema.graph import (
    KINDS,
    MARK,
    NODES,
    RECOMMENDED,
    RELATIONSHIPS,
    Difference,
    Graph,
    Kind,
    Node,
    difference,
)
from reciproca.graph_schema.neo4j import ledger, statements
from reciproca.graph_schema.neo4j.blocks import in_parts, rows_per_part
from reciproca.graph_schema.neo4j.bulk import BulkAdder
from reciproca.graph_schema.neo4j.link import Link, Statement
from reciproca.progress import Progress

ROWS_PER_TRANSACTION = 10_000

Heirs = Callable[[Node, pl.Series], pl.Series]
"""From the keys of nodes that leave the graph to those of the nodes that they were merged into, or null."""

_SHOW = "MATCH (graph:ReciprocaGraph) SET graph.revision = $revision"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shown:
    revision: int | None = None
    drafts: int = 0


@dataclass(frozen=True)
class _Step:
    """One transaction's worth of one operation."""

    operation: Callable[[Kind, pl.DataFrame], Statement]
    kind: Kind
    rows: pl.DataFrame

    def entry(self, revision: int) -> Statement:
        return ledger.entry(self.kind, self.rows, revision, present=self.operation is not statements.remove)

    def statements(self, revision: int) -> list[Statement]:
        return [self.operation(self.kind, self.rows), self.entry(revision)]


class Mirror:
    def __init__(self, link: Link) -> None:
        self._link = link

    def shown(self) -> Shown:
        found = [Shown(*row) for row in self._link.read("MATCH (g:ReciprocaGraph) RETURN g.revision, g.drafts")]
        return found[0] if found else Shown()

    def publish(self, revision: int, graph: Graph, heirs: Heirs, progress: Progress) -> None:
        """Show `graph`, whatever was shown or half written before."""
        self._link.ensure_indexes(statements.CONSTRAINTS | ledger.INDEXES)
        entries, changes, untidy = ledger.entries(self._link), {}, []
        for name, kind in KINDS.items():
            log = ledger.log(kind, entries.pop(name, []))
            changes[name] = difference(kind, ledger.balance(kind, log), graph[name])
            if log.height + changes[name].counts().total() > graph[name].height:
                untidy.append(kind)
        adder, total = BulkAdder(self._link), sum(1 for _ in _steps(changes))
        with self.drafting(revision):
            for step in progress(_steps(changes, adder), "Writing the graph", total):
                if isinstance(step.kind, Node) and step.operation is statements.remove:
                    self._hand_over(step.kind, step.rows, heirs(step.kind, step.rows[step.kind.key[0]]))
                if step.operation is statements.add:
                    adder.write(step.kind, step.rows, step.entry(revision))
                else:
                    self._link.write(*step.statements(revision))
            for kind in untidy:
                ledger.rewrite(self._link, kind, graph[kind.name], revision)
            self._link.ensure_indexes(statements.INDEXES)  # last, since an index is quicker to build than to keep up

    def catch_up(
        self, revision: int, since: int, touched: set[str], project: Callable[[str], tuple[pl.DataFrame, pl.DataFrame]]
    ) -> None:
        """Show live events, in one transaction. `project` gives a kind's rows at `since` and at `revision`."""
        entries = ledger.entries(self._link, after=since)  # another process may have shown some of them
        changes = {}
        for name in touched | set(entries):
            kind, (old, new) = KINDS[name], project(name)
            start = old.height if new.head(old.height).equals(old) else 0  # most events only add rows
            wanted, log = new.slice(start), ledger.log(kind, entries.get(name, []))
            if not log.is_empty():
                wanted = wanted.vstack(new.head(start).join(log, on=kind.key, how="semi", nulls_equal=True))
            changes[name] = difference(kind, ledger.balance(kind, log, old.slice(start)), wanted)
        writes = [statement for step in _steps(changes) for statement in step.statements(revision)]
        self._link.write(*writes, (_SHOW, {"revision": revision}))

    def replace_recommendations(self, revision: int, rows: pl.DataFrame, progress: Progress) -> None:
        adder = BulkAdder(self._link)
        parts = list(in_parts(adder.prepared(RECOMMENDED, rows), ROWS_PER_TRANSACTION))
        with self.drafting(revision):
            self._link.write_until_done(statements.delete_some(statements.every(RECOMMENDED), ROWS_PER_TRANSACTION))
            for part in progress(parts, "Writing recommendations", len(parts)):
                adder.write(RECOMMENDED, part)

    @contextmanager
    def drafting(self, revision: int | None) -> Iterator[None]:
        """Mark the graph as unfinished, and after success as showing `revision`."""
        begin = """
            MERGE (graph:ReciprocaGraph) ON CREATE SET graph.drafts = 0, graph.entries = 0
            SET graph.revision = null, graph.drafts = graph.drafts + 1
        """
        self._link.write((begin, {}))
        yield
        self._link.write((_SHOW, {"revision": revision}))

    def _hand_over(self, kind: Node, leaving: pl.DataFrame, heirs: pl.Series) -> None:
        """Give what was added by hand to nodes that are about to be deleted to the nodes that replace them."""
        rows = leaving.with_columns(heir=heirs)
        old, heir = statements.node(kind, "old", kind.key[0]), statements.node(kind, "heir", "heir")
        by_hand = f"WHERE type(r) <> '{RECOMMENDED.name}'"
        query, parameters = statements.for_each(
            rows, f"MATCH {old} RETURN i, properties(old), COUNT {{ (old)-[r]-() {by_hand} }}"
        )
        edits: list[Mapping[str, object]] = [{}] * rows.height
        lost = 0
        for row, properties, relationships in self._link.read(query, **parameters):
            ours = rows.row(row, named=True)
            edits[row] = {k: v for k, v in properties.items() if v != ours.get(k) and k not in (MARK, *kind.key)}
            lost += 0 if ours["heir"] else relationships + len(edits[row])
        if lost:
            logger.warning("%d direct edits went with the %s nodes that were erased.", lost, kind.name)
        if heirs.is_not_null().any():
            pairs, move = f"MATCH {old} MATCH {heir}", "SET moved = properties(r) DELETE r"
            clauses = (
                f"{pairs} SET heir += $edits[i]",
                f"{pairs} MATCH (old)-[r]->(b) {by_hand} CREATE (heir)-[moved:$(type(r))]->(b) {move}",
                f"{pairs} MATCH (a)-[r]->(old) {by_hand} CREATE (a)-[moved:$(type(r))]->(heir) {move}",
            )
            self._link.write(*(statements.for_each(rows, clause, edits=edits) for clause in clauses))


def _steps(changes: Mapping[str, Difference], adder: BulkAdder | None = None) -> Iterator[_Step]:
    """In an order in which no relationship lacks its ends."""
    for operation, kinds, part in (
        (statements.remove, RELATIONSHIPS, "removed"),
        (statements.add, NODES, "added"),
        (statements.update, KINDS.values(), "changed"),
        (statements.remove, NODES, "removed"),
        (statements.add, RELATIONSHIPS, "added"),
    ):
        for kind in kinds:
            if kind.name in changes:
                rows = getattr(changes[kind.name], part)
                size = rows_per_part(rows, ROWS_PER_TRANSACTION)
                if adder and operation is statements.add:
                    rows = adder.prepared(kind, rows)
                yield from (_Step(operation, kind, some) for some in rows.iter_slices(size))
