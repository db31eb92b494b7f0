"""Each format's import rate, and how time and memory grow at ten times the size.

    python benchmarks/import_formats.py [--records 2000] [FORMAT...]

The files are generated: each paper has four authors with an affiliation each, an abstract of 150 words and
20 references, as far as its format can hold them. Every run is a whole `reciproca import` process.
"""

import argparse
import csv
import io
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path


@dataclass
class Paper:
    number: int
    title: str
    abstract: str
    authors: list[tuple[int, str, str, str]]
    """id, surname, given name, affiliation"""
    cited: list[int]

    def each(self, layout: str, separator: str = "") -> str:
        return separator.join(layout.format(id=i, surname=s, given=g, place=p) for i, s, g, p in self.authors)

    def references(self, layout: str, separator: str = "") -> str:
        return separator.join(map(layout.format, self.cited))


@cache
def word(seed: int) -> str:
    return "".join(random.Random(seed).choices("aaeeiioubcdfghklmnprstvé", k=7))


def papers(count: int) -> Iterator[Paper]:
    draw = random.Random(0)
    words = [word(-n) for n in range(1, 5000)]
    for number in range(count):
        people = draw.sample(range(count), 4)
        authors = [(n, word(n).title(), word(n % 999).title(), f"Univ {word(n % 200).title()}, Chile") for n in people]
        title, abstract = (" ".join(draw.choices(words, k=length)) for length in (8, 150))
        yield Paper(number, title, abstract, authors, draw.sample(range(count), 20))


def row(*cells: object, separator: str = ",") -> str:
    csv.writer(line := io.StringIO(), delimiter=separator, lineterminator="\n").writerow(cells)
    return line.getvalue()


def bibtex(p: Paper) -> str:
    fields = {"author": p.each("{surname}, {given}", " and "), "title": p.title, "abstract": p.abstract, "year": 2020}
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()).replace("é", r"{\'e}")
    return f"@article{{p{p.number},\n{body}}}\n"


def openalex(p: Paper) -> str:
    authorships = [
        {"author": {"id": f"A{n}", "display_name": f"{given} {surname}"}, "institutions": [{"display_name": place}]}
        for n, surname, given, place in p.authors
    ]
    work = {
        "id": f"https://openalex.org/W{p.number}",
        "title": p.title,
        "authorships": authorships,
        "abstract_inverted_index": {text: [place] for place, text in enumerate(p.abstract.split())},
        "referenced_works": [f"https://openalex.org/W{n}" for n in p.cited],
    }
    return json.dumps(work) + "\n"


def aminer(p: Paper) -> str:
    authors = [{"id": n + 1, "name": f"{given} {surname}", "org": place} for n, surname, given, place in p.authors]
    paper = {"id": p.number + 1, "title": p.title, "authors": authors, "abstract": p.abstract, "references": p.cited}
    return json.dumps(paper) + "\n"


def web_of_science(p: Paper, separator: str) -> list[str]:
    return [
        "J",
        p.each("{surname}, {given}", separator),
        p.title,
        p.abstract,
        p.each("[{surname}, {given}] {place}", separator),
        p.references("Wu A, 2020, MIND, V1, DOI 10.1000/{}", separator),
        f"10.1000/{p.number}",
        f"WOS:{p.number:015}",
    ]


NAME, WOS_TAGS = "{given} {surname}", ["PT", "AU", "TI", "AB", "C1", "CR", "DI", "UT"]
PUBMED_AUTHOR = (
    "<Author><LastName>{surname}</LastName><ForeName>{given}</ForeName>"
    "<AffiliationInfo><Affiliation>{place}</Affiliation></AffiliationInfo></Author>"
)

# What stands before the records, how one is written, and what stands after them.
FORMATS: dict[str, tuple[str, Callable[[Paper], str], str]] = {
    "bibtex": ("", bibtex, ""),
    "ris": (
        "",
        lambda p: (
            "TY  - JOUR\n" + p.each("AU  - {surname}, {given}\n") + f"TI  - {p.title}\nAB  - {p.abstract}\nER  -\n"
        ),
        "",
    ),
    "pubmed-text": (
        "",
        lambda p: (
            f"PMID- {p.number}\nTI  - {p.title}\nAB  - {p.abstract}\n"
            + p.each("FAU - {surname}, {given}\nAD  - {place}\n")
        ),
        "",
    ),
    "pubmed-xml": (
        "<PubmedArticleSet>\n",
        lambda p: (
            f"<PubmedArticle><MedlineCitation><PMID>{p.number}</PMID><Article><ArticleTitle>{p.title}</ArticleTitle>"
            f"<Abstract><AbstractText>{p.abstract}</AbstractText></Abstract><AuthorList>{p.each(PUBMED_AUTHOR)}"
            "</AuthorList></Article></MedlineCitation><PubmedData><ReferenceList>"
            + p.references('<Reference><ArticleId IdType="pubmed">{}</ArticleId></Reference>')
            + "</ReferenceList></PubmedData></PubmedArticle>\n"
        ),
        "</PubmedArticleSet>",
    ),
    "scopus": (
        "Authors,Author full names,Title,Abstract,Authors with affiliations,References,EID\n",
        lambda p: row(
            p.each("{surname} A.", "; "),
            p.each("{surname}, {given} ({id})", "; "),
            p.title,
            p.abstract,
            p.each("{surname} A., {place}", "; "),
            p.references("Wu A., On the engine number {}, Mind, 1, (2020)", "; "),
            f"2-s2.0-{p.number}",
        ),
        "",
    ),
    "wos-plain": (
        "",
        lambda p: "".join(map("{} {}\n".format, WOS_TAGS, web_of_science(p, "\n   "))) + "ER\n",
        "EF\n",
    ),
    "wos-tabbed": (row(*WOS_TAGS, separator="\t"), lambda p: row(*web_of_science(p, "; "), separator="\t"), ""),
    "openalex": ("", openalex, ""),
    "dblp": (
        '<!DOCTYPE dblp SYSTEM "dblp.dtd"><dblp>\n',
        lambda p: (
            f'<article key="a/{p.number}">{p.each(f"<author>{NAME}</author>")}<title>{p.title}</title></article>\n'
        ).replace("é", "&eacute;"),
        "</dblp>",
    ),
    "aminer-json": ("", aminer, ""),
    "aminer-text": (
        "",
        lambda p: (
            f"#index {p.number}\n#* {p.title}\n#@ {p.each(NAME, ';')}\n#o {p.each('{place}', ';')}\n#! {p.abstract}\n"
            + p.references("#% {}\n")
        ),
        "",
    ),
    "aminer-authors": ("", lambda p: f"#index {p.number}\n#n {word(p.number)} {p.authors[0][1]}\n#t {p.title}\n", ""),
    "aminer-coauthors": ("", lambda p: f"#{p.authors[0][0]}\t{p.authors[1][0]}\t1\n", ""),
    "vispubdata": (
        "Title,DOI,Abstract,AuthorNames-Deduped,AuthorAffiliation,InternalReferences\n",
        lambda p: row(
            p.title,
            f"10.1000/{p.number}",
            p.abstract,
            p.each(NAME, ";"),
            p.each("{place}", ";"),
            p.references("10.1000/{}", ";"),
        ),
        "",
    ),
    "own-papers": (
        "id,title,abstract,authors,affiliations,references\n",
        lambda p: row(
            p.number, p.title, p.abstract, p.each(NAME, ";"), p.each("{place}", ";"), p.references("{}", ";")
        ),
        "",
    ),
}


def measure(name: str, count: int) -> tuple[float, float]:
    """Processor seconds, which other work on the machine disturbs least, and the most memory in MB."""
    start, write, end = FORMATS[name]
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "input")).open("w", encoding="utf-8") as file:
            file.writelines(chain([start], map(write, papers(count)), [end]))
        command = [Path(sys.executable).with_name("reciproca"), "import", path, "--db", Path(folder, "db")]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            said = process.stderr.read()
            usage = os.wait4(process.pid, 0)[2]
    assert f"{count:,} records" in said, said
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    parser.add_argument("--records", type=int, default=2000)
    arguments = parser.parse_args()
    small, large = arguments.records, 10 * arguments.records
    print(f"| Format | Records a second | Seconds at {small:,} and {large:,} | MB |\n|---|---:|---:|---:|")
    for name in arguments.formats:
        (short, less), (long, more) = (measure(name, count) for count in (small, large))
        print(f"| {name} | {large / long:,.0f} | {short:.1f}, {long:.1f} | {less:.0f}, {more:.0f} |", flush=True)


if __name__ == "__main__":
    main()
