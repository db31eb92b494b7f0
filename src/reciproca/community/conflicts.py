"""Who may not review what. A name stands for everyone whom it may mean, so no spelling hides a conflict."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.community.assignment import notes_on
from reciproca.community.participants import Participants, by_id
from reciproca.engine.arrays import Positions, Sparse, incidence, row_counts
from reciproca.engine.matching.papers import Bars, close_to
from reciproca.errors import InputError
from reciproca.loaders.identity.names import folded, name_key
from reciproca.loaders.namesakes import known_names, namesakes


class Conflicts:
    def __init__(self, pool: Participants, papers: pl.DataFrame, declared: pl.DataFrame | None) -> None:
        self._pool, self._papers = pool, papers
        self._known = pl.concat([known_names(pool.snapshot), pool.rows.select("person", name="typed").drop_nulls()])
        self._slots = _items(papers["authors"])
        self._authors = self._by_paper(self._slots) @ self._people(self._slots["item"]) + self._stored_authors()
        names = _items(papers["conflicts"])
        if declared is not None:
            names = pl.concat([names, self._with_papers(declared), self._with_authors(declared)])
        people = self._people(names["item"])
        self._declared = self._by_paper(names) @ people
        is_blind = (papers["authors"].list.len() == 0).to_numpy() & (row_counts(self._authors) == 0)
        remarks = {
            "Without authors, so only their declared conflicts are known": papers["id"].filter(is_blind),
            "Named in a conflict, but like no reviewer or stored person": names["item"].filter(row_counts(people) == 0),
        }
        self.notes = notes_on(remarks)

    def against(self, reviewers: Positions, coauthor_years: int, allow_same_institution: bool) -> Bars:
        authors, may_be = self._authors, self._pool.may_be[reviewers].T
        bars = [Bars(close_to(self._pool.snapshot, authors, coauthor_years) + self._declared, may_be)]
        if coauthor_years:  # writing one of the submissions together makes co-authors too
            spelling = self._slots.select(name_key(pl.col("item")).rank("dense") - 1).to_series()
            signed = incidence(self._slots["paper"], spelling, (self._papers.height, self._slots.height))
            bars.append(Bars(signed, signed.T @ (authors @ may_be)))
        if not allow_same_institution:
            places = _items(self._papers["affiliations"])
            works_at, stated = self._pool.workplaces(places["item"])
            bars.append(Bars(authors @ works_at + self._by_paper(places) @ stated, works_at[reviewers].T))
        grounds, holders = zip(*bars, strict=True)
        return Bars(sp.hstack(grounds, format="csr"), sp.vstack(holders, format="csr"))

    def _by_paper(self, items: pl.DataFrame) -> Sparse:
        return incidence(items["paper"], np.arange(items.height), (self._papers.height, items.height))

    def _people(self, names: pl.Series) -> Sparse:
        """Names or ids × the people whom each may mean. An id may be one that only the reviewers' table has."""
        pool, lower = self._pool, pl.col("value").str.to_lowercase()
        own = pool.rows.unpivot(["id", "orcid", "email"], index="person").with_columns(lower)
        listed = names.to_frame("value").with_row_index("row").with_columns(lower).join(own, on="value")
        parts = (listed, by_id(pool.stored, names), namesakes(names, self._known))
        found = pl.concat(part.select("row", "person") for part in parts)
        return incidence(found["row"], found["person"], (len(names), pool.snapshot.size))

    def _stored_authors(self) -> Sparse:
        """A submission without authors may be in the database with them, as a preprint."""
        snapshot, title = self._pool.snapshot, folded(pl.col("title"))
        blind = self._papers.with_row_index("row").filter(pl.col("authors").list.len() == 0).select("row", title)
        stored = snapshot.papers.clear() if blind.is_empty() else snapshot.papers
        same = blind.join(stored.with_row_index("paper").select("paper", title), on="title")
        return incidence(same["row"], same["paper"], (self._papers.height, snapshot.papers.height)) @ snapshot.wrote.T

    def _with_papers(self, declared: pl.DataFrame) -> pl.DataFrame:
        ids = self._papers.select(paper_id="id").with_row_index("paper")
        rows = declared.drop_nulls("paper_id").join(ids, on="paper_id", how="left", maintain_order="left")
        if (unknown := rows.filter(pl.col("paper").is_null())).height:
            line, paper = unknown["line", "paper_id"].row(0)
            raise InputError(f"Line {line} of the conflicts names the paper {paper!r}, but no submission has that id.")
        return rows.select("paper", item="second")

    def _with_authors(self, declared: pl.DataFrame) -> pl.DataFrame:
        """Of two people in conflict, each is barred from the other's submissions."""
        pairs = declared.drop_nulls("first")
        one, other = pl.concat([pairs["first"], pairs["second"]]), pl.concat([pairs["second"], pairs["first"]])
        typed = namesakes(one, self._slots.select(person="paper", name="item")).select("row", paper="person")
        stored = pl.DataFrame(dict(zip(typed.columns, (self._people(one) @ self._authors.T).nonzero(), strict=True)))
        wrote = pl.concat([typed, stored.cast(pl.UInt32)])
        return wrote.select("paper", item=other.gather(wrote["row"]))


def _items(lists: pl.Series) -> pl.DataFrame:
    """paper, item"""
    return lists.to_frame("item").with_row_index("paper").explode("item").drop_nulls()
