"""What Web of Science's fields mean, whether they come as plain text or as a table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from reciproca.loaders.bibliography.identifiers import numeric_id, source_ids
from reciproca.loaders.bibliography.names import letters, surname_first
from reciproca.loaders.bibliography.papers import Author, Paper, items, share_addresses

_ADDRESS = re.compile(r"\s*(?:\[([^\[\]]*)\])?([^;]+)")
_CORRESPONDING = re.compile(r" \((?:reprint|corresponding) author\), ([^;]+)", re.IGNORECASE)


def to_paper(fields: Mapping[str, str]) -> Paper:
    """`fields` go by their tags in lower case, with `;` between the items of a list."""
    short, full = items(fields["au"]), items(fields["af"] or fields["au"])
    if len(short) != len(full):
        short = full
    written = [(name, brief) for name, brief in zip(full, short, strict=True) if name != "[Anonymous]"]
    authors = [Author(surname_first(name, abbreviated=name == brief)) for name, brief in written]
    bylines = _Bylines(authors, written)
    _assign_addresses(bylines, fields["c1"], fields["rp"])
    for author, ids in bylines.identifiers(fields["ri"]):
        author.person = f"researcherid:{ids[0]}"
    for author, ids in bylines.identifiers(fields["oi"]):
        author.orcid = ids[0] if len(ids) == 1 else None
    return Paper(
        fields["ti"],
        authors,
        ids=[*source_ids(fields["ut"]), numeric_id("pmid", fields["pm"])],
        doi=fields["di"],
        year=fields["py"] or fields["ea"],
        venue=fields["so"],
        abstract=fields["ab"],
        references=[reference.strip() for reference in fields["cr"].split("; ")],  # a DOI may hold a bare ;
    )


class _Bylines:
    """Finds authors by the names that other fields give them."""

    def __init__(self, authors: Sequence[Author], spellings: Sequence[Sequence[str]]) -> None:
        self.authors = authors
        self._spelt: dict[str, list[Author]] = defaultdict(list)
        self._fitting: dict[tuple[str, str, str], list[Author]] = defaultdict(list)
        for author, names in zip(authors, spellings, strict=True):
            for spelling in set(map(letters, names)):
                self._spelt[spelling].append(author)
            surname, given = _parts(author.name or "")
            self._fitting[surname, "named", given].append(author)
            self._fitting[surname, "starting", given[:1]].append(author)

    def find(self, name: str) -> Author | None:
        """None unless exactly one author fits."""
        surname, given = _parts(surname_first(name))
        # An initial fits any name that it starts, on either side.
        keys = {("starting", given)} if len(given) == 1 else {("named", given), ("named", given[:1])}
        fitting = self._spelt.get(letters(name)) or [a for key in keys for a in self._fitting[surname, *key][:2]]
        return fitting[0] if len(fitting) == 1 else None

    def identifiers(self, text: str) -> Iterator[tuple[Author, list[str]]]:
        """From `Name/ID; Name/ID`, which lists only some authors, in any order, as their profiles spell them."""
        found: dict[int, tuple[Author, set[str]]] = {}
        for name, _, identifier in (item.rpartition("/") for item in items(text)):
            if name and identifier and (author := self.find(name)):
                found.setdefault(id(author), (author, set()))[1].add(identifier.replace(" ", ""))
        return ((author, sorted(ids)) for author, ids in found.values())


def _parts(name: str) -> tuple[str, str]:
    """The surname and the first given name or initial."""
    surname, _, given = name.partition(",")
    return letters(surname), letters(re.split(r"[ .]", given.strip())[0])


def _assign_addresses(bylines: _Bylines, addresses: str, corresponding: str) -> None:
    """Since 2008 an address names its authors in brackets. Before, only the corresponding author's is known."""
    listed = [(names, address.strip()) for names, address in _ADDRESS.findall(addresses) if address.strip()]
    for names, address in listed:
        for author in filter(None, map(bylines.find, items(names))):
            author.affiliations.append(address)
    parts = _CORRESPONDING.split(corresponding)
    for names, address in zip(parts[::2], parts[1::2], strict=False):
        for author in filter(None, map(bylines.find, items(names))):
            author.affiliations = author.affiliations or [address]
    if not any(names for names, _ in listed):
        share_addresses(bylines.authors, [address for _, address in listed], complete=True)
