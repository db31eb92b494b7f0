"""Find people, correct who is who, and honour their wishes to opt out or be forgotten."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from reciproca.community.database import Database
from reciproca.community.importing import RESERVED_SOURCES
from reciproca.community.lookup import exact_matches, find_person, near_matches
from reciproca.engine.arrays import row_counts
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.store import Change
from reciproca.loaders.identity.decisions import stored_decisions

if TYPE_CHECKING:
    from reciproca.loaders.identity.corrections import Correction

Who = str | int


class People(Database):
    def find_people(self, text: Who, limit: int = 10) -> pl.DataFrame:
        """Those with this id, ORCID or name, then those with a similar name.

        Columns: id, name, orcid, institutions, papers, spellings, opted_out.
        """
        snapshot, typed = self._view().snapshot, str(text).strip()
        rows = dict.fromkeys([*exact_matches(snapshot, typed), *near_matches(snapshot, typed, limit)])
        return _described(snapshot, list(rows)[:limit])

    def describe_person(self, who: Who) -> pl.DataFrame:
        """The one person meant, as `find_people` describes them."""
        snapshot = self._view().snapshot
        return _described(snapshot, [find_person(snapshot, who)])

    def duplicate_people(self, limit: int | None = 100) -> pl.DataFrame:
        """Pairs who may be one person, likeliest first: first_id, first, second_id, second, score, evidence."""
        from reciproca.loaders.identity.duplicates import likely_duplicates

        return likely_duplicates(self._view().snapshot, stored_decisions(self._store()), limit)

    def unmatched_staff(self) -> pl.DataFrame:
        """Those in a table of people who have no paper: id, name, status (unmatched or ambiguous), candidates."""
        from reciproca.loaders.identity.duplicates import unmatched_staff

        return unmatched_staff(self._view().snapshot, stored_decisions(self._store()))

    def merge_people(self, kept: Who, *others: Who) -> pl.DataFrame:
        """Make several people one, whom the result describes. The other ids go on working."""
        from reciproca.loaders.identity.corrections import Correction

        snapshot = self._view().snapshot
        people = snapshot.people[list(dict.fromkeys(find_person(snapshot, who) for who in (kept, *others)))]
        if people.height < 2:
            raise InputError(f"Name two different people to merge. Every name given means {people['id'][0]}.")
        correction = Correction([people["id"][0]])
        correction.merge(people["id"].to_list())
        return self._correct(lambda: correction, people["id"])

    def split_person(self, who: Who, part: Who | None = None, *, papers: Sequence[str] = ()) -> pl.DataFrame:
        """Make several people of one, whom the result describes.

        `part` is one of their ids or spellings to take away, and `papers` are ids or DOIs to give to a namesake.
        With neither, their merges are undone. If `part` is someone else already, the two are kept apart.
        """
        from reciproca.loaders.identity.corrections import Splitter

        if part is not None and papers:
            raise InputError("Split off either a spelling or id, or some papers, but not both at once.")
        snapshot = self._view().snapshot
        row = find_person(snapshot, who)
        ids, typed = snapshot.people["id"], str(part).strip()
        matches = [] if part is None else exact_matches(snapshot, typed)
        stranger = ids[find_person(snapshot, typed)] if matches and row not in matches else None

        def plan() -> "Correction":
            splitter = Splitter(self._store().read()[1], ids[row])
            if stranger is not None:
                return splitter.keep_from(stranger)
            if papers:
                return splitter.move_papers([papers] if isinstance(papers, str) else papers)
            return splitter.undo_merges() if part is None else splitter.detach(typed)

        return self._correct(plan, [ids[row]] if stranger is None else [])

    def opt_out(self, who: Who, *, opted_out: bool = True) -> pl.DataFrame:
        """Stop suggesting a person to anyone, from now on. `opted_out=False` takes that back."""
        snapshot = self._view().snapshot
        row = find_person(snapshot, who)
        # Under every alias, so that it follows each part of them if a later import tells namesakes apart.
        choices = snapshot.aliases.filter(person=row).select(person="alias", opted_out=opted_out)
        self._record_live({"opt_outs": choices})
        return _described(snapshot, [row]).with_columns(opted_out=opted_out)

    def forget_person(self, who: Who) -> pl.DataFrame:
        """Erase a person for good, and keep later imports from bringing them back. The result says who it was."""
        from reciproca.loaders.identity.erasure import erasure

        store, person = self._store(), self.describe_person(who)
        self._commit(lambda: erasure(store.read()[1], person["id"][0], RESERVED_SOURCES))
        try:
            if store.cache_folder.exists():
                shutil.rmtree(store.cache_folder)
        except OSError as error:
            raise StoreError(f"The person is erased, but delete {store.cache_folder} by hand: {error}") from error
        finally:
            self._settle()
        return person

    def _correct(self, plan: Callable[[], "Correction"], concerned: Iterable[str]) -> pl.DataFrame:
        """Store a correction. If any of the people `concerned` has opted out, so has everyone who results."""
        resulting: list[str] = []

        def changes() -> list[Change]:
            snapshot, correction = self._view().snapshot, plan()
            resulting.extend(correction.people)
            opted_out = any(snapshot.people["opted_out"][find_person(snapshot, id_)] for id_ in concerned)
            return correction.changes(opted_out=opted_out)

        self._commit(changes)
        self._settle()
        snapshot = self._view().snapshot
        return _described(snapshot, list(dict.fromkeys(find_person(snapshot, id_) for id_ in resulting)))

    def _commit(self, changes: Callable[[], Iterable[Change]]) -> None:
        """Work out a batch while other writers wait, so that it rests on all that is stored."""

        def when_asked() -> Iterator[Change]:
            yield from changes()

        self._store().commit(when_asked())


def _described(snapshot: Snapshot, rows: list[int]) -> pl.DataFrame:
    places = [snapshot.institutions["name"].gather(snapshot.works_at[[row]].indices).to_list() for row in rows]
    spellings = [sorted(set(snapshot.authorships.filter(person=row)["name"].drop_nulls())) for row in rows]
    return snapshot.people[rows].select(
        "id",
        "name",
        "orcid",
        pl.Series("institutions", places, pl.List(pl.String)),
        pl.Series("papers", row_counts(snapshot.wrote)[np.array(rows, dtype=int)], pl.Int64),
        pl.Series("spellings", spellings, pl.List(pl.String)),
        "opted_out",
    )
