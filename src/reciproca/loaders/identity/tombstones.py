"""Keep forgotten people out of the facts, without keeping anything readable.

Each way of recognising someone is a *token*: "id scopus:7", "name ada-lovelace", or "seat PAPER a lovelace" for
the author of that initial and surname on that paper. A tombstone is the salted hash of a token.

A DBLP key or a source's label that holds their name ("label TEXT") is *veiled*: its hash stands in for it.
"""

import hashlib
import secrets
from collections.abc import Iterable, Iterator

import polars as pl

from reciproca.graph_schema.facts import AUTHOR, PERSON_COLUMNS, TABLES, TEXTS, Facts
from reciproca.loaders.identity import names
from reciproca.loaders.identity.bylines import author_slots
from reciproca.loaders.identity.clusters import row_numbers
from reciproca.loaders.identity.decisions import Decision, decided, decision_rows
from reciproca.loaders.identity.joining import scopus_ids
from reciproca.loaders.identity.references import paper_keys

DBLP_KEY = r"^dblp:.+/([^/]+)$"

_TOKEN, _PERSON, _ROW = pl.col("token"), pl.col("person"), pl.col("row")


class Tombstones:
    def __init__(self, facts: Facts) -> None:
        stones = decided(facts, Decision.FORGET)
        self._digests = set(stones["subject"])
        self._salts = stones["other"].unique().sort().to_list()
        self._cleared: set[str] = set()
        self._cleared_by = 0

    def bury(self, tokens: pl.Series) -> pl.DataFrame:
        """Add tombstones, and give them as rows to store."""
        self._salts = self._salts or [secrets.token_hex(8)]
        digests = sorted(_digests(tokens, self._salts[0]))
        self._digests.update(digests)
        stones = pl.DataFrame({"kind": Decision.FORGET.value, "subject": digests, "other": self._salts[0]})
        return decision_rows(stones)

    def screened(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        """Without the rows about forgotten people. Their papers stay, with an empty place among the authors."""
        if not self._digests or rows.is_empty():
            return rows
        if "source" in rows.columns:
            rows = rows.with_columns(pl.col("source").replace(self.veils(rows["source"])))
        if table == "papers":
            return self._with_veiled_keys(self._without_authors(rows))
        if table == "people":
            profiles = TABLES[table].encode(rows).with_columns(row=row_numbers()).filter(pl.col("site").is_null())
            profiles = names.with_name_parts(profiles)
            rows = rows.remove(row_numbers().is_in(self._recognised(profiles).implode()))
        for column in set(PERSON_COLUMNS).intersection(rows.columns, TABLES[table].columns):
            rows = rows.remove(pl.col(column).is_in(self._buried_references(rows[column]).implode()))
        return rows

    def _buried_references(self, references: pl.Series) -> pl.Series:
        """The chunks of an import name the same people again and again, so those who pass are remembered."""
        if self._cleared_by != len(self._digests):
            self._cleared, self._cleared_by = set(), len(self._digests)
        unseen = set(references.drop_nulls().unique()) - self._cleared
        buried = self._buried(reference_tokens(pl.Series("row", list(unseen), pl.String).to_frame(), _ROW))["row"]
        self._cleared |= unseen.difference(buried)
        return buried

    def veils(self, labels: pl.Series) -> dict[str, str]:
        """What stands in for each of these labels or DBLP keys that names a forgotten person."""
        if not self._digests:
            return {}
        tokens = labels.drop_nulls().unique().to_frame("row").with_columns(token="label " + _ROW)
        buried = self._buried(tokens)["row"]
        return dict(zip(buried, self._veiled(buried), strict=True))

    def _veiled(self, labels: pl.Series) -> pl.Series:
        hashes = pl.Series(list(_digests(labels, self._salts[0])), dtype=pl.String)
        return labels.str.extract("^(dblp:)").fill_null("source-") + hashes.str.head(16)

    def _with_veiled_keys(self, papers: pl.DataFrame) -> pl.DataFrame:
        lists = [name for name in ("other_ids", "references") if papers.schema.get(name) == TEXTS]
        keys = pl.concat([papers["id"], *(papers[name].explode() for name in lists)])
        if not (veils := self.veils(keys.filter(keys.str.contains(DBLP_KEY)))):
            return papers
        return papers.with_columns(pl.col("id").replace(veils), pl.col(lists).list.eval(pl.element().replace(veils)))

    def _without_authors(self, papers: pl.DataFrame) -> pl.DataFrame:
        if "authors" not in papers.columns:
            return papers
        table = TABLES["papers"]
        records = table.decode(table.encode(papers)).with_columns(node=row_numbers())
        slots = names.with_name_parts(author_slots(records).with_columns(row=row_numbers(), paper="node"))
        keys = paper_keys(records)
        of_dblp = keys.filter(pl.col("key").str.contains(DBLP_KEY))
        # Someone may have been forgotten after a co-author, when the paper's key was veiled already.
        keys = pl.concat([keys, of_dblp.with_columns(key=self._veiled(of_dblp["key"]))])
        gone = _ROW.is_in(self._recognised(slots, keys).implode())
        self._digests.update(_digests(key_tokens(slots.filter(gone), keys), self._salts[0]))
        addresses = slots.select("row", address=pl.col("affiliation").str.extract_all(names.ADDRESS)).explode("address")
        addresses = addresses.select("row", token="id " + pl.col("address").str.to_lowercase()).drop_nulls()
        shows_address = _ROW.is_in(self._buried(addresses)["row"].implode())
        affiliation = pl.col("affiliation")
        affiliation = pl.when(shows_address).then(names.without_addresses(affiliation)).otherwise(affiliation)
        edits = slots.filter(gone | shows_address).with_columns(affiliation=affiliation)
        fields = [field.name for field in AUTHOR.fields]
        edits = edits.select("node", "position", edited=pl.struct(pl.when(~gone).then(pl.col(fields))))
        bylines = (
            records.join(edits, on="node", how="semi")
            .select("node", "authors")
            .explode("authors")
            .with_columns(position=(row_numbers() + 1).over("node"))
            .join(edits, on=["node", "position"], how="left", maintain_order="left")
            .group_by("node")
            .agg(edited=pl.coalesce("edited", "authors"))
        )
        records = records.join(bylines, on="node", how="left", maintain_order="left")
        return papers.with_columns(records.select(authors=pl.coalesce("edited", "authors")))

    def _recognised(self, mentions: pl.DataFrame, keys: pl.DataFrame | None = None) -> pl.Series:
        """The rows of slots or profiles that are a forgotten person's."""
        tokens = mention_tokens(mentions, keys)
        hits = self._buried(tokens)
        namesakes = hits.filter(_TOKEN.str.starts_with("unlike "))["row"]
        by_name = _TOKEN.str.starts_with("name ")
        hits = hits.remove(_TOKEN.str.starts_with("unlike ") | (by_name & _ROW.is_in(namesakes.implode())))
        # A source's id that turns up in their seat is theirs on other papers too, unless it was known to be shared.
        seated = hits.filter(_TOKEN.str.starts_with("seat "))
        ids = tokens.join(seated, on="row", how="semi").filter(_TOKEN.str.contains(rf"^id (\w+:|{names.ORCID})"))
        shared = self._buried(ids.select(row=_TOKEN, token="shared " + _TOKEN))["row"]
        learned = ids.remove(_TOKEN.is_in(shared.implode()))["token"]
        self._digests.update(_digests(learned, self._salts[0]))
        return pl.concat([hits, tokens.filter(_TOKEN.is_in(learned.implode()))])["row"]

    def _buried(self, tokens: pl.DataFrame) -> pl.DataFrame:
        texts = tokens["token"].unique().to_list()
        buried = [
            text
            for salt in self._salts
            for text, digest in zip(texts, _digests(texts, salt), strict=True)
            if digest in self._digests
        ]
        return tokens.filter(_TOKEN.is_in(pl.Series(buried, dtype=pl.String).implode()))


def reference_tokens(rows: pl.DataFrame, reference: pl.Expr) -> pl.DataFrame:
    keyed = rows.select("row", exact=reference, key=names.name_key(reference))
    return _tokens(keyed, "reference " + pl.col("exact"), "id " + pl.col("key"), "name " + pl.col("key"))


def mention_tokens(mentions: pl.DataFrame, keys: pl.DataFrame | None) -> pl.DataFrame:
    """row, token. "unlike NAME KIND" tells a namesake: someone with another id of a kind that both have."""
    if "scopus_id" not in mentions:
        mentions = mentions.with_columns(scopus_id=pl.lit(None, pl.String))
    key, is_user_id = pl.col("key"), (pl.col("name") != _PERSON) & _PERSON.ne_missing(pl.col("orcid"))
    id_kind = pl.coalesce(_PERSON.str.extract(names.FROM_A_SOURCE), pl.when(is_user_id).then(pl.lit("user")))
    found = [
        _tokens(
            mentions,
            "id " + names.name_key(_PERSON),
            "id " + pl.col("orcid"),
            "id " + pl.col("email").str.to_lowercase(),
            pl.when("is_full").then("name " + key),
            "unlike " + key + " " + id_kind,
            pl.when(pl.col("orcid").is_not_null()).then("unlike " + key + " orcid"),
            pl.when(pl.col("scopus_id").is_not_null()).then("unlike " + key + " scopus"),
        ),
        _tokens(scopus_ids(mentions, "row"), "id " + pl.col("scopus")),
    ]
    if keys is not None:
        seats = mentions.select("row", "paper", "block", "position").join(keys, left_on="paper", right_on="node")
        seat = "seat " + key + " " + pl.col("block")
        found.append(_tokens(seats, seat, seat + " " + pl.col("position").cast(pl.String)))
    return pl.concat(found)


def key_tokens(mentions: pl.DataFrame, keys: pl.DataFrame) -> pl.Series:
    """For the DBLP keys of these authors' papers that hold their surname, as `conf/vis/LovelaceT20` does."""
    seats = mentions.select("paper", surname=names.last_name()).join(keys, left_on="paper", right_on="node")
    stem = names.folded(pl.col("key").str.extract(DBLP_KEY))
    return "label " + seats.filter(stem.str.contains(pl.col("surname"), literal=True))["key"]


def _tokens(rows: pl.DataFrame, *tokens: pl.Expr) -> pl.DataFrame:
    return pl.concat(rows.select("row", token=token) for token in tokens).drop_nulls("token")


def _digests(tokens: Iterable[str], salt: str) -> Iterator[str]:
    key = salt.encode()
    return (hashlib.blake2b(token.encode(), digest_size=16, salt=key).hexdigest() for token in tokens)
