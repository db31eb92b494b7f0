"""The record that every bibliographic format produces, and how records become facts."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import polars as pl

from reciproca.graph_schema.facts import TABLES, Facts
from reciproca.loaders.bibliography.identifiers import bare_doi, bare_orcid, content_ids
from reciproca.loaders.identity.names import ADDRESS, folded, last_name, with_name_parts, without_addresses
from reciproca.loaders.limits import LARGEST_RECORD, MOST_AUTHORS, TOO_MANY_AUTHORS, check_record_size
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.sheet import Sheet, tidy, year_in

RECORDS_PER_CHUNK = 5_000
CHARACTERS_PER_CHUNK = 16 * 1024 * 1024
A_VOLUME = "a proceedings volume, not a paper"

_ENTITY = re.compile(r"&#?\w{1,8};")
_INLINE_TAG = re.compile(
    r"</?(?:jats:)?(?:[biu]|em|strong|su[bp]|inf|scp?|tt|span|italic|bold|roman|underline|monospace|small|font"
    r"|inline-formula|formula|tex|tex-math|math|m[ion]|mrow|msu[bp]|mml:\w+)(?: [\w:-]+=[^<>]*)?/?>",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"</?(?:jats:\w+|p|br|div|h\d|sec|title)(?: [\w:-]+=[^<>]*)? ?/?>|#(?:TAB|[RN])#")

Record = TypeVar("Record")


class UnusableError(Exception):
    """Raised for a record that is to be left out. The message is the cause that the user sees."""


@dataclass(slots=True)
class Author:
    name: str | None
    person: str | None = None
    orcid: str | None = None
    affiliations: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Paper:
    """Values as the source has them: markup is removed, and DOIs, ORCIDs and years are extracted, later."""

    title: str | None
    authors: Sequence[Author]
    ids: Sequence[str | None] = ()
    """Prefixed ids, the source's own first."""
    doi: str | None = None
    year: str | int | None = None
    venue: str | None = None
    abstract: str | None = None
    references: Sequence[str] = ()


def read_papers(
    records: Iterable[tuple[int, Record]], to_paper: Callable[[Record], Paper], report: FileReport
) -> Iterator[Facts]:
    """Chunks of facts from records, each of which comes with its line."""
    for papers in _frames(records, to_paper, report):
        report.records += papers.height
        yield {"papers": papers}


def sheet_papers(sheet: Sheet, to_paper: Callable[[dict[str, str]], Paper]) -> Facts:
    """The same for an export that is a table. An empty cell is an empty text."""
    cells = sheet.rows.with_columns(pl.col(pl.String).fill_null("")).iter_rows(named=True)
    frames = list(_frames(((row["line"], row) for row in cells), to_paper, sheet.report))
    sheet.rows = pl.concat(frames or [pl.DataFrame()])
    return {"papers": sheet.rows}


def share_addresses(authors: Sequence[Author], addresses: Sequence[str], *, complete: bool) -> None:
    """A paper's addresses say whose they are only if it has one author or, in a `complete` list, one address."""
    if len(authors) == 1 or (complete and len(addresses) == 1):
        for author in authors:
            author.affiliations = author.affiliations or list(addresses)


def items(text: str) -> list[str]:
    return [item for item in map(str.strip, text.split(";")) if item]


def from_inverted_index(index: Mapping[str, Sequence[int]] | None) -> str:
    words = {int(place): word for word, places in (index or {}).items() for place in places}
    if sum(map(len, words.values())) > LARGEST_RECORD:
        raise UnusableError(f"has an abstract that is longer than the limit of {LARGEST_RECORD >> 20} MB")
    return " ".join(words[place] for place in sorted(words))


def plain(text: str | None) -> str | None:
    """Without the HTML that publishers leave in metadata. `a < b` and `R&D` stay."""
    if not text:
        return None
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
    for _ in range(2 * ("&" in text)):  # often escaped twice
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text or "#" in text:
        text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return text.strip() or None


def _frames(
    records: Iterable[tuple[int, Record]], to_paper: Callable[[Record], Paper], report: FileReport
) -> Iterator[pl.DataFrame]:
    chunk, characters = [], 0
    for row, size in _rows(records, to_paper, report):
        chunk.append(row)
        if (characters := characters + size) > CHARACTERS_PER_CHUNK or len(chunk) == RECORDS_PER_CHUNK:
            yield _frame(chunk)
            chunk, characters = [], 0
    if chunk:
        yield _frame(chunk)


def _rows(
    records: Iterable[tuple[int, Record]], to_paper: Callable[[Record], Paper], report: FileReport
) -> Iterator[tuple[dict[str, Any], int]]:
    for line, record in records:
        try:
            paper = to_paper(record)
            check_record_size(size := _size(paper), line, len(paper.references))
            report.spend(size)
            row = _row(paper)
        except UnusableError as error:
            report.flag([line], str(error))
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
            report.flag([line], f"does not have the structure of {report.kind} records")
        else:
            if len(row["authors"]) < len(paper.authors):
                report.flag([line], "an author has no name, and was left out", skipped=False)
            yield row, size


def _size(paper: Paper) -> int:
    """Before the text that its authors share is copied for each of them."""
    if len(paper.authors) > MOST_AUTHORS:
        raise UnusableError(TOO_MANY_AUTHORS)
    texts = [paper.title, paper.abstract, paper.venue, paper.doi, *paper.ids, *paper.references]
    for author in paper.authors:
        texts += (author.name, author.person, author.orcid, *author.affiliations)
    return len(str(paper.year)) + sum(map(len, filter(None, texts)))


def _row(paper: Paper) -> dict[str, Any]:
    if not (title := plain(paper.title)):
        raise UnusableError("has no title")
    ids = list(dict.fromkeys(filter(None, map(plain, paper.ids))))
    authors = [
        (plain(author.person), name, plain(author.orcid), plain("; ".join(dict.fromkeys(author.affiliations))))
        for author in paper.authors
        if (name := plain(author.name))
    ]
    return {
        "id": ids[0] if ids else None,
        "title": title,
        "abstract": plain(paper.abstract),
        "year": plain(str(paper.year)),
        "venue": plain(paper.venue),
        "doi": plain(paper.doi),
        "other_ids": ids[1:],
        "authors": authors,
        "references": list(filter(None, map(plain, paper.references))),
    }


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    def flat(name: str, *schema: str) -> pl.DataFrame:
        """The entries of a column of lists, each with its `row`. Lists are several times slower to build."""
        entries = [entry for row in rows for entry in row[name]]
        columns = list(zip(*entries, strict=True)) if len(schema) > 1 and entries else [entries] * len(schema)
        values = pl.DataFrame(dict(zip(schema, columns, strict=True)), schema=dict.fromkeys(schema, pl.String))
        return values.with_columns(row=pl.Series([n for n, row in enumerate(rows) for _ in row[name]], dtype=pl.Int64))

    def gathered(entries: pl.DataFrame, value: pl.Expr) -> pl.Series:
        lists = entries.select("row", value=value).group_by("row").agg("value")
        return pl.select(row=pl.int_range(len(rows))).join(lists, on="row", how="left", maintain_order="left")["value"]

    texts = ("id", "title", "abstract", "year", "venue", "doi")
    affiliation = without_addresses(pl.col("affiliation")).str.replace_all(r"[\s.,;]*;[\s.,;]*", "; ")
    author = pl.struct(
        "person",
        tidy(pl.col("name")),
        bare_orcid(pl.col("orcid")),
        tidy(affiliation.str.strip_chars(" \n\t.,;")),
        "email",
    )
    papers = pl.DataFrame({name: [row[name] for row in rows] for name in texts}, schema=dict.fromkeys(texts, pl.String))
    papers = papers.with_columns(
        tidy(pl.col("title", "venue")),
        tidy(without_addresses(pl.col("abstract"))),
        year_in(pl.col("year")),
        bare_doi(pl.col("doi")),
        authors=gathered(_with_emails(flat("authors", "person", "name", "orcid", "affiliation")), author),
        other_ids=gathered(flat("other_ids", "text"), pl.col("text")),
        references=gathered(flat("references", "text"), tidy(pl.col("text"))),
    )
    names = pl.col("authors").list.eval(pl.element().struct.field("name")).list.join(" ")
    content = content_ids(papers, "title", "year", names, "venue")
    return papers.with_columns(id=pl.coalesce("id", "doi", content)).select(list(TABLES["papers"].columns))


def _with_emails(authors: pl.DataFrame) -> pl.DataFrame:
    """Add `email`, where an address in an author's affiliation is clearly theirs.

    Sources also print the corresponding author's address under everyone, or under the first author alone. So an
    address must hold their surname and no other claimant's, or else be the only one, on a line that is theirs alone.
    """
    email, affiliation, is_named = pl.col("email"), pl.col("affiliation"), pl.col("is_named")
    authors = authors.with_row_index("slot")
    claims = (
        authors.with_columns(
            is_by_author=affiliation.count().over("row") >= pl.len().over("row").clip(upper_bound=2),
            email=affiliation.str.extract_all(ADDRESS),
        )
        .explode("email")
        .with_columns(email.str.to_lowercase().str.strip_chars_start("([\"'"))
        .filter(~email.str.contains("}", literal=True))
        .unique(["slot", "email"])
    )
    mailbox = folded(email.str.extract("^([^@]*)"))
    claims = with_name_parts(claims).with_columns(is_named=mailbox.str.contains(last_name(), literal=True))
    is_alone = pl.col("is_by_author") & (pl.len().over("row", "email") == 1) & (pl.len().over("slot") == 1)
    clear = claims.filter((is_named & (is_named.sum().over("row", "email") == 1)) | is_alone)
    return authors.join(clear.group_by("slot").agg(email.min()), on="slot", how="left", maintain_order="left")
