"""Work out which decisions to store, and which to withdraw, when the operator merges or splits people."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

import polars as pl

from reciproca.errors import InputError, NotFoundError
from reciproca.graph_schema.facts import ADDRESS, TABLES, Facts
from reciproca.graph_schema.store import Change
from reciproca.loaders.bibliography.identifiers import bare_doi
from reciproca.loaders.identity.decisions import DECISIONS_SOURCE, Decision, decided, decision_rows
from reciproca.loaders.identity.mentions import Rank
from reciproca.loaders.identity.names import name_key
from reciproca.loaders.identity.papers import identify_papers
from reciproca.loaders.identity.people import Identities, identify_people

_KIND, _SUBJECT = pl.col("kind"), pl.col("subject")


@dataclass
class Correction:
    """`people` holds a reference to each person who results from it."""

    people: list[str]
    decisions: list[tuple[Decision, str, str]] = field(default_factory=list)
    withdrawn: pl.DataFrame | None = None

    def merge(self, references: Sequence[str]) -> None:
        self.decisions += [(Decision.MERGE, references[0], other) for other in references[1:]]

    def changes(self, *, opted_out: bool) -> list[Change]:
        """With `opted_out`, everyone who results from the correction has opted out."""
        decisions, opt_outs = TABLES["decisions"], TABLES["opt_outs"]
        added = pl.DataFrame(self.decisions, dict.fromkeys(decisions.key, pl.String), orient="row")
        removed = None if self.withdrawn is None else self.withdrawn.select(ADDRESS)
        changes = [Change(decisions, decisions.encode(decision_rows(added)), removed)]
        if opted_out:
            rows = pl.DataFrame({"person": self.people, "opted_out": True, "source": DECISIONS_SOURCE})
            changes.append(Change(opt_outs, opt_outs.encode(rows)))
        return changes


class Splitter:
    """The ways to take one person apart."""

    def __init__(self, facts: Facts, person_id: str) -> None:
        self._facts, self._id = facts, person_id
        self._library = identify_papers(facts)
        self._identities = identify_people(facts, self._library.author_slots, every_seat=True)
        row = self._identities.row_of(person_id)
        self._aliases = self._identities.aliases.filter(person=row)["alias"]
        self._mentions = self._identities.mentions.filter(owner=row)
        self._is_merge = (Decision.MERGE.value == _KIND) & _SUBJECT.is_in(self._aliases.implode())
        self._merges = facts["decisions"].filter(self._is_merge)

    def undo_merges(self) -> Correction:
        if self._merges.is_empty():
            raise InputError(f"{self._id} was not merged by hand. {self._choices()}")
        return Correction(self._parts(self._unmerged()), withdrawn=self._merges)

    def keep_from(self, other_id: str) -> Correction:
        """Make sure that no import joins this person to another."""
        return _apart(self._identities, self._id, other_id)

    def detach(self, part: str) -> Correction:
        """Separate the id or spelling `part`, whether a merge or an import joined it."""
        key = pl.select(name_key(pl.lit(part))).item()
        is_part = pl.any_horizontal(pl.col("handle", "seat", "orcid") == part)
        if self._mentions.filter(is_part).is_empty():
            is_part = (pl.col("key") == key) | (name_key(pl.col("name")) == key)
        if not self._merges.is_empty():
            unmerged = self._unmerged()
            parts = self._parts(unmerged)
            by_alias = [unmerged.aliases.filter(alias=alias)["person"] for alias in (part, key)]
            for rows in (*by_alias, unmerged.mentions.filter(is_part)["owner"].drop_nulls()):
                leaving = set(unmerged.people["id"].gather(rows)).intersection(parts)
                if len(leaving) == 1 and len(parts) > 1:
                    staying = [id_ for id_ in parts if id_ not in leaving]
                    correction = _apart(unmerged, staying[0], leaving.pop())
                    correction.withdrawn = self._merges
                    correction.merge(staying)
                    return correction
        return self._move(is_part.fill_null(False), repr(part))

    def move_papers(self, papers: Iterable[str]) -> Correction:
        """Give these papers, named by id or DOI, to a namesake."""
        written = self._library.keys.filter(pl.col("paper").is_in(self._mentions["paper"].implode()))
        rows = []
        for paper in papers:
            found = written.filter(pl.col("key").is_in([paper, pl.select(bare_doi(pl.lit(paper))).item()]))
            if found.is_empty():
                raise NotFoundError(f"{self._id} wrote no paper with the id or DOI {paper!r}.")
            rows += found["paper"].to_list()
        return self._move(pl.col("paper").is_in(rows).fill_null(False), "those papers")

    def _move(self, is_moved: pl.Expr, what: str) -> Correction:
        """A handle whose mentions all move goes with them. Other slots are pinned to their side."""
        moved, left = self._mentions.filter(is_moved), self._mentions.remove(is_moved)
        if moved.is_empty() or left.is_empty():
            raise InputError(f"Splitting off {what} would not make two people of {self._id}. {self._choices()}")
        staying = _handles(left)
        leaving = [handle for handle in _handles(moved) if handle not in staying] or [self._new_id(moved)]
        loose = left.filter(rank=Rank.SEAT)["seat"]
        if not loose.is_empty() and self._id not in staying:
            staying.insert(0, self._new_id(left, leaving) if self._id in leaving else self._id)
        pins = dict.fromkeys(loose, staying[0])
        pins |= dict.fromkeys(moved.remove(pl.col("handle").is_in(leaving))["seat"].drop_nulls(), leaving[0])

        is_repinned = (Decision.WROTE.value == _KIND) & _SUBJECT.is_in(list(pins))
        withdrawn = self._facts["decisions"].filter(self._is_merge | is_repinned)
        correction = Correction([staying[0], leaving[0]], withdrawn=withdrawn)
        correction.decisions += [(Decision.WROTE, seat, handle) for seat, handle in pins.items()]
        correction.decisions += [(Decision.SPLIT, one, other) for one in staying for other in leaving]
        # Earlier merges hold within each side. Those that only named slots are covered by the pins.
        merged = {*self._merges["subject"], *self._merges["other"]}
        without_mentions = merged - {*staying, *leaving, *self._mentions["seat"], *self._mentions["key"]}
        correction.merge([staying[0], *sorted(merged.intersection(staying[1:]) | without_mentions)])
        correction.merge([leaving[0], *sorted(merged.intersection(leaving[1:]))])
        return correction

    def _unmerged(self) -> Identities:
        facts = {**self._facts, "decisions": self._facts["decisions"].remove(self._is_merge)}
        return identify_people(facts, self._library.author_slots, every_seat=True)

    def _parts(self, unmerged: Identities) -> list[str]:
        """The ids of the people who were merged, this person's own first."""
        rows = unmerged.aliases.filter(pl.col("alias").is_in(self._aliases.implode()))["person"].unique()
        return sorted(unmerged.people["id"].gather(rows), key=lambda id_: (id_ != self._id, id_))

    def _new_id(self, mentions: pl.DataFrame, also_taken: Sequence[str] = ()) -> str:
        stem = mentions["key"].min() or "author"
        aliases = self._identities.aliases["alias"]
        taken = {
            *aliases.filter(aliases.str.starts_with(f"{stem!s}.")),
            *decided(self._facts, Decision.SPLIT)["other"],
            *also_taken,
        }
        return next(id_ for number in count(2) if (id_ := f"{stem!s}.{number}") not in taken)

    def _choices(self) -> str:
        known = sorted({*self._mentions["name"].drop_nulls(), *_handles(self._mentions)})
        return f"Name some of their papers with --paper, or one of their spellings or ids: {'; '.join(known)}."


def _apart(identities: Identities, one: str, other: str) -> Correction:
    """An id that was made from a name is no mention's handle, until its slots are pinned to it."""
    correction = Correction([one, other], [(Decision.SPLIT, one, other)])
    for id_ in (one, other):
        slots = identities.mentions.filter(owner=identities.row_of(id_), key=id_, rank=Rank.SEAT)
        correction.decisions += [(Decision.WROTE, seat, id_) for seat in slots["seat"].unique().sort()]
    return correction


def _handles(mentions: pl.DataFrame) -> list[str]:
    named = mentions.filter(pl.col("rank") != Rank.SEAT).sort("rank", "handle")
    return named["handle"].unique(maintain_order=True).to_list()
