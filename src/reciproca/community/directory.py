"""What any member may see of anyone: search and profiles, without e-mail addresses."""

import hashlib
import re
from bisect import bisect_left
from typing import Any

import numpy as np
import polars as pl

from reciproca.community.database import Database, View
from reciproca.community.lookup import LEAST_LIKENESS, exact_matches
from reciproca.community.sites import site_names
from reciproca.engine.arrays import Sparse, cell_rows, row_counts
from reciproca.engine.model import Model, State
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import NotFoundError
from reciproca.loaders.identity.names import ADDRESS, ORCID, folded
from reciproca.progress import Progress, silent

Card = dict[str, Any]

MOST_TOPICS = 8
MOST_PAPERS = 500
NAMES_PER_BLOCK = 50_000
STAND_IN = "person-"

_WHOLE_ADDRESS = re.compile(rf"(?<![^\s<>,;:@]){ADDRESS}")  # from a word's start only, or the time is quadratic


class _Index(Model[None]):
    """A model, so that it is cached like one."""

    name = "directory"

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: None, progress: Progress) -> State:
        """people: institutions, paper_count, answer_count, topics. keys: key, person, the most prominent first."""
        name = pl.col("name")
        people = snapshot.people.select(key=pl.when(~name.str.contains("@", literal=True)).then("-" + folded(name)))
        people = people.with_columns(
            paper_count=row_counts(snapshot.wrote),
            answer_count=np.bincount(snapshot.answers["person"].drop_nulls().to_numpy(), minlength=snapshot.size),
        )
        answers = snapshot.answers.drop_nulls(["person", "question"])
        tags = answers.select("person", name=snapshot.questions["tags"].gather(answers["question"])).explode("name")
        tags = tags.drop_nulls().group_by("person", "name").agg(weight=pl.len().cast(pl.Float32))
        lists = {
            "institutions": _cells(snapshot.works_at, snapshot.institutions["name"]),
            "topics": pl.concat([tags, _title_words(snapshot)]),
        }
        people = people.with_columns(person=pl.int_range(pl.len(), dtype=pl.Int32))
        for column, cells in lists.items():
            ordered = cells.sort("weight", "name", descending=[True, False]).group_by("person")
            listed = ordered.agg(name.unique(maintain_order=True).head(MOST_TOPICS).alias(column))
            people = people.join(listed, "person", "left", maintain_order="left")
        keys = people.sort(pl.col("paper_count") + pl.col("answer_count"), descending=True, maintain_order=True)
        details = people.with_columns(pl.col(*lists).fill_null([])).drop("key", "person")
        return {"people": details, "keys": keys.select("key", "person").drop_nulls()}

    def matching(self, text: str, limit: int) -> list[int]:
        """Names with these words, then with words that start so, then that contain them; else with a typing slip."""
        typed, key, keys = pl.select(folded(pl.lit(text))).item(), pl.col("key"), self.state["keys"]

        def having(pattern: str, rows: pl.DataFrame) -> pl.DataFrame:
            for word in sorted(set(typed.split("-")), key=len, reverse=True):  # the longest leaves the fewest
                rows = rows.filter(key.str.contains(pattern.format(word), literal=True))
            return rows

        starting, named = keys.clear(), keys.clear()
        for block in keys.iter_slices(NAMES_PER_BLOCK):
            named = named.vstack(block := having("{}", block))
            if (starting := starting.vstack(having("-{}", block))).height >= limit:
                break
        kinds = (keys.filter(key == f"-{typed}"), starting, named)
        found = [person for rows in kinds for person in rows["person"].head(limit)]
        return list(dict.fromkeys(found))[:limit] if found or not typed else self._near(typed, limit)

    def _near(self, typed: str, limit: int) -> list[int]:
        from rapidfuzz import fuzz, process

        # Two slips leave a third of the text as it should be.
        thirds = [typed[len(typed) * part // 3 : len(typed) * (part + 1) // 3] for part in range(3)]
        may_be_near = pl.col("key").str.contains_any(thirds) & (pl.col("key").str.len_chars() <= 1.5 * (len(typed) + 1))
        keys, people = self.state["keys"].filter(may_be_near).get_columns()
        near = process.extract(f"-{typed}", keys.to_list(), scorer=fuzz.ratio, limit=limit, score_cutoff=LEAST_LIKENESS)
        return [people[place] for _, _, place in near]


class Directory(Database):
    """A *card* has id, name, institutions, paper_count, answer_count and topics."""

    def person_id(self, who: str | int, *, for_member: bool = False) -> str:
        """The id of the one person meant. Unlike elsewhere, an error names nobody.

        `for_member` accepts ids only: it is quick whatever is typed, and does not tell whose an address is.
        """
        view = self._view()
        return view.snapshot.people["id"][locate(view, who, for_member=for_member)]

    def card(self, who: str | int) -> Card:
        view = self._view()
        return cards(view, [locate(view, who)])[0]

    def profile(self, who: str | int) -> Card:
        """A card with orcid, interests and papers."""
        view = self._view()
        row = locate(view, who)
        papers = view.settled.papers[["id", "title", "year", "venue", "doi"]][view.settled.wrote[[row]].indices]
        papers = papers.sort("year", descending=True, nulls_last=True, maintain_order=True).head(MOST_PAPERS)
        stated = view.snapshot.people[["orcid", "interests"]].row(row, named=True)
        return {**cards(view, [row])[0], **stated, "papers": papers.to_dicts()}

    def search_people(self, text: str, limit: int = 10, *, for_member: bool = False) -> list[Card]:
        """Cards, quickly enough for every key that is typed. People with more papers and answers come first."""
        view, typed = self._view(), text.strip()
        rows = _index(view).matching(typed, limit)
        if orcid := re.search(ORCID, typed.upper()):
            rows = [*(view.snapshot.people["orcid"] == orcid[0]).arg_true(), *rows]
        if " " not in typed and (row := by_id(view, typed, for_member)) is not None:
            rows = [row, *rows]
        return cards(view, list(dict.fromkeys(rows))[:limit])

    def site_names(self) -> list[str]:
        return site_names(self._view())

    def without_addresses(self, value: Any) -> Any:
        """JSON that a member may see. Someone who is known only by an e-mail address gets a stand-in, which
        works as their id. Addresses in other text are withheld."""
        stand_ins = _stand_ins(self._view())[0]

        def veiled(item: Any) -> Any:
            if isinstance(item, dict):
                return {key: veiled(part) for key, part in item.items()}
            if isinstance(item, list):
                return [veiled(part) for part in item]
            if isinstance(item, str) and "@" in item:
                return stand_ins.get(item.lower()) or _WHOLE_ADDRESS.sub("[address withheld]", item)
            return item

        return veiled(value)


def locate(view: View, who: str | int, *, for_member: bool = False) -> int:
    """The row of the one person meant. A row without a name is that of someone who has just been forgotten."""
    text = str(who).strip()
    if (row := by_id(view, text, for_member)) is not None and (for_member or " " not in text):
        rows = [row]
    else:
        rows = [] if for_member else exact_matches(view.snapshot, text)
    if len(rows) != 1 or view.snapshot.people["name"][rows[0]] is None:
        raise NotFoundError("Nobody has that id. Search by name to find a person's id.")
    return rows[0]


def by_id(view: View, text: str, for_member: bool = False) -> int | None:
    if for_member and "@" in text:
        return None
    aliases = view.settled.aliases["alias"]
    if (place := bisect_left(aliases, text)) < len(aliases) and aliases[place] == text:
        return view.settled.aliases["person"][place]
    return _stand_ins(view)[1].get(text) if text.startswith(STAND_IN) else None


def _stand_ins(view: View) -> tuple[dict[str, str], dict[str, int]]:
    """From each id that is an address to its stand-in, and from that to the row."""

    def made() -> tuple[dict[str, str], dict[str, int]]:
        ids = view.settled.people["id"]
        rows, key = ids.str.contains("@", literal=True).arg_true().to_list(), view.head.store_id.encode()
        addresses = [id.lower() for id in ids.gather(rows)]
        names = [STAND_IN + hashlib.blake2b(id.encode(), digest_size=6, key=key).hexdigest() for id in addresses]
        return dict(zip(addresses, names, strict=True)), dict(zip(names, rows, strict=True))

    return view.derived("stand-ins", made)


def _index(view: View) -> _Index:
    return view.fitted(_Index, None, silent)


def cards(view: View, rows: list[int]) -> list[Card]:
    details = _index(view).state["people"][rows]
    return view.snapshot.people[["id", "name"]][rows].hstack(details).drop_nulls("name").to_dicts()


def _cells(matrix: Sparse, names: pl.Series) -> pl.DataFrame:
    cells = {"person": cell_rows(matrix), "name": names.gather(matrix.indices), "weight": matrix.data}
    return pl.DataFrame(cells).cast({"person": pl.Int32, "weight": pl.Float32})


def _title_words(snapshot: Snapshot) -> pl.DataFrame:
    """person, name, weight: the words that mark each person's titles."""
    from reciproca.engine.kernels import strongest_cells
    from reciproca.engine.text import learn_vocabulary, tf_idf

    if snapshot.papers.is_empty():
        return _cells(snapshot.wrote, pl.Series(dtype=pl.String))
    vocabulary, counts = learn_vocabulary(snapshot.papers["title"].fill_null(""))
    return _cells(strongest_cells(snapshot.wrote @ tf_idf(counts, vocabulary), MOST_TOPICS), vocabulary["word"])
