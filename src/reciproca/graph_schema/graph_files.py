"""The public graph as GraphML or GEXF, for Gephi and the like."""

from pathlib import Path

import networkx as nx
import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.graph import END, KINDS, RECOMMENDED, START, Graph, Node

MOST_ELEMENTS = 3_000_000  # each takes over a kilobyte of memory

_WRITERS = {".graphml": nx.write_graphml, ".gexf": nx.write_gexf}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def write_graph(graph: Graph, path: Path) -> None:
    """A node's id is KIND:KEY. Nodes have a `label` to show, and nodes and edges have a `category`."""
    if (size := sum(rows.height for rows in graph.values())) > MOST_ELEMENTS:
        raise InputError(
            f"A graph file holds up to {MOST_ELEMENTS:,} nodes and relationships, and there are {size:,}. "
            "Export to a folder, which gets CSV tables."
        )
    network = nx.MultiDiGraph()
    edges = 0
    for name, kind in (KINDS | {RECOMMENDED.name: RECOMMENDED}).items():
        if name not in graph:
            continue
        rows = graph[name].with_columns(pl.selectors.string().str.replace_all(_NOT_IN_XML, " "), category=pl.lit(name))
        if isinstance(kind, Node):
            label = pl.coalesce(column for column in ("name", "title", "id") if column in rows.columns)
            ids = f"{name}:" + rows[kind.key[0]]
            rows = rows.with_columns(label=label).rename({"id": "key"}, strict=False)  # both formats reserve `id`
            network.add_nodes_from(zip(ids, _attributes(rows), strict=True))
        else:
            starts, ends = f"{kind.start.name}:" + rows[START], f"{kind.end.name}:" + rows[END]
            ids = pl.int_range(edges, edges + rows.height, eager=True)  # GraphML wants them unique in the file
            network.add_edges_from(zip(starts, ends, ids, _attributes(rows.drop(START, END)), strict=True))
            edges += rows.height
    _WRITERS[path.suffix.lower()](network, path)


def _attributes(rows: pl.DataFrame) -> list[dict[str, object]]:
    return [{name: value for name, value in row.items() if value is not None} for row in rows.iter_rows(named=True)]
