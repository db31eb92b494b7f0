"""One answer for a whole community: who meets whom, who mentors whom, and who reviews what."""

import os
import time

import polars as pl

from reciproca.community.assignment import Assignment
from reciproca.community.importing import path_or_frame, without_forgotten
from reciproca.community.peers import Peers
from reciproca.errors import InputError

MOST_EACH = 100
LARGEST_LOAD = 10_000
LONGEST_ROUND_NAME = 100

Table = str | os.PathLike[str] | pl.DataFrame
"""A CSV, TSV or xlsx file, or a data frame."""


class Matching(Peers):
    def match_people(
        self,
        per_person: int = 1,
        *,
        attendees: Table | None = None,
        mentors: Table | None = None,
        mentees: Table | None = None,
        per_mentor: int | None = None,
        members_only: bool = False,
        other_institutions: bool = False,
        encoding: str | None = None,
    ) -> Assignment:
        """Pairs that leave out as few people as possible, and then have the highest total two-way fit.

        Everyone takes part, or only `attendees`, or `mentors` with `mentees`. Each is a table with `name` and any
        of id, orcid, email, institution, abstract and capacity, and may list people who are not in the database.
        Nobody gets more than `per_person` pairs. A mentor takes up to their capacity, or else `per_mentor`, which
        by default is just enough to go round. Contacts, co-authors, conflicts and saved rounds are never paired.

        The rows have first, second (names; the mentor is first), score (0 to 1), first_id, second_id (null for a
        newcomer), reason (as told to the first) and reason_for_second. Nothing is stored: see `save_round`.
        """
        from reciproca.community.introductions import introduce
        from reciproca.community.participants import Participants

        _check("The number of pairs per person", per_person, 1, MOST_EACH)
        if (mentors is None) != (mentees is None) or (mentors is not None and attendees is not None):
            raise InputError("Give a table of attendees, or else both a table of mentors and one of mentees.")
        if per_mentor is not None:
            _check("The number of mentees per mentor", per_mentor, 1, LARGEST_LOAD)
            if mentors is None:
                raise InputError("A number of mentees per mentor goes with tables of mentors and mentees.")
        view = self._view()
        tables = [path_or_frame(table) for table in (attendees, mentors, mentees) if table is not None]
        people = Participants.of(view.snapshot, tables, encoding, members_only=members_only)
        model = self._peer_model(view, None, None)
        return introduce(people, model, per_person, per_mentor, other_institutions, self._progress)

    def match_papers(
        self,
        submissions: Table,
        per_paper: int = 3,
        max_load: int = 5,
        *,
        reviewers: Table | None = None,
        conflicts: Table | None = None,
        coauthor_years: int = 5,
        allow_same_institution: bool = False,
        members_only: bool = False,
        fair: bool = False,
        encoding: str | None = None,
    ) -> Assignment:
        """`per_paper` reviewers for each submission, with the highest total expertise and nobody over `max_load`.

        `submissions` has `title` and any of id, abstract, keywords, authors, affiliations and conflicts (names).
        `reviewers` is a table like that of attendees; by default, everyone with a paper or stated interests.
        `conflicts` has `paper_id` and `reviewer`, or two people as `first` and `second`. Also barred are a paper's
        authors, their co-authors of the last `coauthor_years` years, their stored conflicts and their institutions.
        With `fair`, the worst-served paper is lifted first, at some cost to the total.

        The rows have paper_id, reviewer (a name), score, reviewer_id (null for a newcomer), title and reason.
        Nothing is stored.
        """
        from reciproca.community.participants import Participants
        from reciproca.community.reviewing import Terms, assign_reviewers

        _check("The number of reviewers per paper", per_paper, 1, MOST_EACH)
        _check("The largest load", max_load, 1, LARGEST_LOAD)
        _check("The number of years for which co-authors are in conflict", coauthor_years, 0, 1000)
        view = self._view()
        tables = [] if reviewers is None else [path_or_frame(reviewers)]
        pool = Participants.of(view.snapshot, tables, encoding, members_only=members_only)
        terms = Terms(per_paper, max_load, coauthor_years, allow_same_institution, fair)
        declared = None if conflicts is None else path_or_frame(conflicts)
        return assign_reviewers(view, pool, path_or_frame(submissions), declared, terms, encoding, self._progress)

    def save_round(self, name: str, pairs: Assignment | pl.DataFrame) -> int:
        """Keep what `match_people` gave, so that no later round repeats a pair. Returns the number of pairs.

        `pairs` needs first, second, first_id and second_id. A newcomer's name is stored, and nothing else of theirs.
        The round is the source `round NAME`, and dropping that source undoes it.
        """
        rows = pairs.rows if isinstance(pairs, Assignment) else pairs
        if rows.is_empty() or not {"first", "second", "first_id", "second_id"} <= set(rows.columns):
            raise InputError("There are no pairs to save. A round is the rows that matching people gives.")
        with self._store().own_turn():
            name = self.check_round_name(name)
            ids = pl.concat(rows.select("first_id", "second_id").cast(pl.String))
            known = ids.is_in(self._view().snapshot.aliases["alias"].implode())
            if not known.all():
                raise InputError(f"Nobody has the id {ids.filter(~known)[0]!r} any more. Match again, and save that.")
            facts = {
                "pairings": rows.select(
                    *(pl.coalesce(f"{side}_id", side).cast(pl.String).alias(side) for side in ("first", "second")),
                    round=pl.lit(name),
                    time=time.time(),
                    source=pl.lit(source := f"round {name}"),
                )
            }
            if ids.has_nulls():  # only an import can bring new people
                self._store().append(without_forgotten(self._store(), [facts]))
                self._settle()
            else:
                self._record_live(facts, source)
        return rows.height

    def check_round_name(self, name: str) -> str:
        """The name as it would be saved. It is an error if it is taken."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_ROUND_NAME:
            raise InputError(f"Give the round a name of 1 to {LONGEST_ROUND_NAME} characters.")
        if name in self.rounds()["round"]:
            raise InputError(f"A round called {name!r} is already saved. Choose another name.")
        return name

    def rounds(self) -> pl.DataFrame:
        """The saved rounds, oldest first: round, pairs, saved (a time in UTC, as text)."""
        rounds = self._view().snapshot.pairings.group_by("round").agg(pairs=pl.len(), saved=pl.col("time").min())
        saved = pl.from_epoch(pl.col("saved").cast(pl.Int64)).dt.to_string("%Y-%m-%d %H:%M")
        return rounds.sort("saved", "round").with_columns(saved)


def _check(what: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"{what} must be from {least} to {most:,}, not {value}.")
