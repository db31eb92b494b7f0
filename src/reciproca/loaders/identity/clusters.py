"""Join numbered things along links, unless their marks say that they differ.

A mark is a row (node, kind, value), such as an ORCID. Two clusters clash if both have marks of some
kind, and no value of that kind in common.
"""

from collections import defaultdict

import numpy as np
import polars as pl

NO_MARKS = pl.DataFrame(schema={"node": pl.Int32, "kind": pl.String, "value": pl.UInt64})


def row_numbers() -> pl.Expr:
    return pl.int_range(pl.len(), dtype=pl.Int32)


def marks(rows: pl.DataFrame, kind: pl.Expr | str, value: pl.Expr | str) -> pl.DataFrame:
    """The marks of the nodes in `rows`. A plain `kind` is the word itself, a plain `value` a column."""
    found = rows.select("node", kind=pl.lit(kind) if isinstance(kind, str) else kind, value=value).drop_nulls()
    return found.with_columns(pl.col("kind").cast(pl.String), pl.col("value").hash()).unique()


def best_of_each(rows: pl.DataFrame, *order: pl.Expr | str, per: str = "node") -> pl.DataFrame:
    """For each value of `per`, the row that comes first in this order."""
    several = rows[per].is_duplicated()
    return pl.concat(
        [rows.remove(several), rows.filter(several).sort(*order, nulls_last=True).unique(per, keep="first")]
    )


def sharing(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Links (a, b) from each node to the first one that has the same values in `columns`."""
    holders = rows.select("node", *columns).drop_nulls()
    links = holders.select(a=pl.col("node").min().over(columns), b="node")
    return links.filter(pl.col("a") != pl.col("b")).unique().sort("a", "b")


class Clusters:
    """Each cluster is known by its smallest node, so the outcome depends only on how nodes are numbered."""

    def __init__(self, size: int) -> None:
        self._labels = pl.Series(np.arange(size, dtype=np.int32))

    def of(self, column: str = "node") -> pl.Expr:
        return pl.lit(self._labels).gather(pl.col(column)).alias(column)

    def lifted(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With each `node` replaced by its cluster."""
        return rows.with_columns(self.of())

    def join(self, links: pl.DataFrame, obeying: pl.DataFrame = NO_MARKS) -> None:
        """Follow links (a, b). Where not all can hold, earlier ones win."""
        links = links.select(self.of("a"), self.of("b")).filter(pl.col("a") != pl.col("b"))
        if links.is_empty():
            return
        joined = self._components(links)
        disputed = (
            self.lifted(obeying)
            .with_columns(group=pl.lit(joined).gather(pl.col("node")))
            .filter(pl.col("node").is_in(pl.concat([links["a"], links["b"]]).implode()))
            .filter(pl.all_horizontal(varies(column, "group", "kind") for column in ("node", "value")))
        )
        if not disputed.is_empty():
            in_dispute = joined.gather(links["a"]).is_in(disputed["group"].implode())
            agreed = _one_by_one(links.filter(in_dispute).unique(maintain_order=True), disputed)
            joined = self._components(pl.concat([links.filter(~in_dispute), agreed]))
        self._labels = joined.gather(self._labels)

    def _components(self, links: pl.DataFrame) -> pl.Series:
        from scipy.sparse import coo_array, csgraph  # slow to load, and a contact log never needs it

        size = len(self._labels)
        graph = coo_array((np.ones(links.height), (links["a"], links["b"])), shape=(size, size))
        _, component = csgraph.connected_components(graph, directed=False)
        _, smallest = np.unique(component, return_index=True)
        return pl.Series(smallest[component], dtype=pl.Int32)


def varies(column: str, *within: str) -> pl.Expr:
    return pl.col(column).min().over(within) != pl.col(column).max().over(within)


def _one_by_one(links: pl.DataFrame, disputed: pl.DataFrame) -> pl.DataFrame:
    """The links that cause no clash, by union-find."""
    held: dict[int, dict[str, set[int]]] = defaultdict(dict)
    for node, kind, value in disputed.select("node", "kind", "value").iter_rows():
        held[node].setdefault(kind, set()).add(value)
    parent: dict[int, int] = {}

    def root(node: int) -> int:
        while node in parent:
            above = parent[node]
            parent[node] = parent.get(above, above)
            node = above
        return node

    agreed = []
    for a, b in links.iter_rows():
        large, small = sorted((root(a), root(b)), key=lambda node: -len(held[node]))
        clash = any(values.isdisjoint(held[large].get(kind, values)) for kind, values in held[small].items())
        agreed.append(not clash)
        if large != small and not clash:
            parent[small] = large
            for kind, values in held.pop(small).items():
                held[large].setdefault(kind, set()).update(values)
    return links.filter(pl.Series(agreed, dtype=pl.Boolean))
