"""From what a user types, a name, id or ORCID, to one person."""

from itertools import chain

import polars as pl

from reciproca.engine.snapshot import Snapshot
from reciproca.errors import AmbiguousError, NotFoundError
from reciproca.loaders.identity.names import folded, given_name_first, name_key

MOST_CHOICES = 8
LEAST_LIKENESS = 80
MOST_NAMES_COMPARED = 20_000


def find_person(snapshot: Snapshot, who: str | int) -> int:
    """The person's row. Namesakes and near misses are offered as choices, never guessed between."""
    text = str(who).strip()
    rows = exact_matches(snapshot, text)
    if len(rows) == 1:
        return rows[0]
    if rows:
        raise _choices(snapshot, rows, f"{len(rows)} people are called {text!r}. Name one by id:")
    if rows := near_matches(snapshot, text, MOST_CHOICES):
        raise _choices(snapshot, rows, f"Nobody is called {text!r}. Did you mean one of these?")
    raise NotFoundError(f"Nobody has the name, id or ORCID {text!r}.")


def near_matches(snapshot: Snapshot, text: str, limit: int) -> list[int]:
    """The people whose names are most like `text`, best first."""
    from rapidfuzz import fuzz, process

    def words(names: pl.Series) -> list[str]:
        return pl.select(folded(given_name_first(pl.lit(names))).str.replace_all("-", " ")).to_series().to_list()

    typed, names = words(pl.Series([text]))[0], snapshot.people["name"]
    if not typed:
        return []
    rows = pl.int_range(names.len(), eager=True)
    if names.len() > MOST_NAMES_COMPARED:
        # A slip leaves half of a word as it should be.
        halves = [(w[: len(w) // 2], w[len(w) // 2 :]) if len(w) > 3 else (w,) for w in typed.split() if len(w) > 1]
        rows = _may_hold(names, list(chain.from_iterable(halves)) or [typed]).arg_true()
    near = words(names.gather(rows))
    found = process.extract(typed, near, scorer=fuzz.WRatio, limit=20 * limit, score_cutoff=LEAST_LIKENESS)
    found.sort(key=lambda match: (-fuzz.token_set_ratio(typed, match[0]), -match[1], match[2]))
    return [rows[place] for _, _, place in found[:limit]]


def exact_matches(snapshot: Snapshot, text: str) -> list[int]:
    """Whoever has this id, or had it; else this ORCID; else this name, as shown or on any of their papers."""
    ids, aliases = snapshot.people["id"], snapshot.aliases
    row = ids.search_sorted(text)
    if row < ids.len() and ids[row] == text:
        return [row]
    row = aliases["alias"].search_sorted(text)
    known = [aliases["person"][row]] if row < aliases.height and aliases["alias"][row] == text else []
    if known and " " not in text:
        return known
    people = snapshot.people.with_row_index("person")
    key = pl.select(name_key(pl.lit(text))).item()
    if rows := people.filter(orcid=text.rpartition("orcid.org/")[2].upper())["person"].to_list():
        return rows
    for named in (people, snapshot.authorships):
        named = named.select("name", "person").filter(_may_hold(named["name"], [max(key.split("-"), key=len)]))
        spellings = named.select(pl.col("name").unique()).filter(name_key(pl.col("name")) == key)
        if rows := named.join(spellings, on="name")["person"].unique().sort().to_list():
            return rows
    return known or aliases.filter(alias=key)["person"].to_list()


def _may_hold(names: pl.Series, pieces: list[str]) -> pl.Series:
    """A quick sieve for names that have one of these once folded. Folding changes only the case of plain words."""
    return names.str.contains_any(pieces, ascii_case_insensitive=True) | names.str.contains(r"[^ -&(-~]")


def _choices(snapshot: Snapshot, rows: list[int], question: str) -> AmbiguousError:
    lines = []
    for row in rows[:MOST_CHOICES]:
        person = snapshot.people.row(row, named=True)
        places = snapshot.institutions["name"].gather(snapshot.works_at[[row]].indices).to_list()
        papers = snapshot.wrote[[row]].nnz
        details = [f"id {person['id']}", *places[:1], *([f"papers: {papers}"] if papers else [])]
        lines.append(f"  {person['name']} ({'; '.join(details)})")
    if len(rows) > MOST_CHOICES:
        lines.append(f"  and {len(rows) - MOST_CHOICES} more")
    return AmbiguousError("\n".join([question, *lines]), snapshot.people["id"].gather(rows).to_list())
