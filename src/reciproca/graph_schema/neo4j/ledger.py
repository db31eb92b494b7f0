"""What has been published, kept as packed blocks that are written in the same transactions as the graph.

With it, an interrupted publication resumes where it stopped, and a hand's edit can be told from our own.
"""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from reciproca.graph_schema.facts import FLAG
from reciproca.graph_schema.graph import Kind
from reciproca.graph_schema.neo4j.blocks import BLOCKS_PER_DELETION, ROWS_PER_BLOCK, Block, in_parts, pack, unpack
from reciproca.graph_schema.neo4j.link import Link, Statement
from reciproca.graph_schema.neo4j.statements import delete_some

INDEXES = {"reciproca_ledger": ("INDEX", "FOR (n:ReciprocaLedger) ON (n.revision)")}

_PRESENT = "_present"


def entry(kind: Kind, rows: pl.DataFrame, revision: int, *, present: bool = True) -> Statement:
    """Notes that the graph now has these rows, or no longer has them."""
    packed = pack(rows.select(*kind.columns, pl.lit(present).alias(_PRESENT)))
    query = """
        MATCH (graph:ReciprocaGraph) SET graph.entries = graph.entries + 1
        CREATE (:ReciprocaLedger {kind: $kind, revision: $revision, place: graph.entries, rows: $rows})
    """
    return query, {"kind": kind.name, "revision": revision, "rows": packed}


def entries(link: Link, after: int = -1) -> dict[str, list[Block]]:
    """For each kind that has any, the entries made for revisions after the given one: packed, and oldest first."""
    query = """
        MATCH (entry:ReciprocaLedger) WHERE entry.revision > $after
        WITH entry ORDER BY entry.place RETURN entry.kind, entry.rows
    """
    blocks: dict[str, list[Block]] = defaultdict(list)
    for name, block in link.read(query, after=after):
        blocks[name].append(block)
    return dict(blocks)


def log(kind: Kind, blocks: Iterable[Block]) -> pl.DataFrame:
    columns = kind.columns | {_PRESENT: FLAG}
    return pl.concat([pl.DataFrame(schema=columns), *unpack(blocks, columns)])


def balance(kind: Kind, log: pl.DataFrame, opening: pl.DataFrame | None = None) -> pl.DataFrame:
    """The rows that stand after a log of entries."""
    rows = pl.DataFrame(schema=kind.columns) if opening is None else opening
    if log.is_empty():
        return rows
    rows = pl.concat([rows.with_columns(pl.lit(True).alias(_PRESENT)), log])
    return rows.unique(kind.key, keep="last", maintain_order=True).filter(_PRESENT).drop(_PRESENT)


def rewrite(link: Link, kind: Kind, rows: pl.DataFrame, revision: int) -> None:
    """Keep only the rows that stand, so that nothing remains of erased ones.

    They are entered again, and the old entries then go oldest first, so the balance is right wherever this stops.
    """
    ((last,),) = link.read("MATCH (graph:ReciprocaGraph) RETURN graph.entries")
    for part in in_parts(rows, ROWS_PER_BLOCK):
        link.write(entry(kind, part, revision))
    old = "MATCH (it:ReciprocaLedger {kind: $kind}) WHERE it.place <= $last WITH it ORDER BY it.place"
    link.write_until_done(delete_some(old, BLOCKS_PER_DELETION, kind=kind.name, last=last))
