"""BibTeX and BibLaTeX."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import numeric_id, source_ids
from reciproca.loaders.bibliography.latex import from_latex
from reciproca.loaders.bibliography.names import SUFFIX, surname_first
from reciproca.loaders.bibliography.papers import (
    A_VOLUME,
    Author,
    Paper,
    UnusableError,
    items,
    read_papers,
    share_addresses,
)
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.limits import LONGEST_LATEX, check_record_size
from reciproca.loaders.report import FileReport

Entry = defaultdict[str, str]

_BLOCK_START = re.compile(r"^[ \t\ufeff]*@\w+[ \t]*[{(]", re.MULTILINE)
_COMMENTED_OUT = re.compile(r"\s*%\s*+(@|[\w-]+\s*=|\}?,?\s*$)")
_LONG_FIELD = re.compile(r"(\s*(?:abstract|references|funding_text[ \d]*+) ?= ?\{)(.{200,})\},\n")
_CHARACTERS_PER_PIECE = 1024 * 1024
_BROKEN = "is not valid BibTeX: look for a missing comma or brace"
_VOLUMES = ("proceedings", "mvproceedings", "periodical")

# bibtexparser logs each broken entry, which the report names already.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def recognises(file: InputFile) -> bool:
    found = _BLOCK_START.search(file.head)
    if found is None:
        return False
    before = re.sub(r"(?m)^\s*%.*", "", file.head[: found.start()])
    return before.count('"') % 2 == 0  # else it is code in a quoted cell of a table


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(_with_cross_references(_entries(file, report)), _paper, report)


def _paper(entry: Entry) -> Paper:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    def first(*names: str) -> str:
        return next((entry[name] for name in names if entry[name]), "")

    if entry["@type"] in _VOLUMES or first("document_type", "type").lower() == "conference review":
        raise UnusableError(A_VOLUME)
    names = split_multiple_persons_names(" ".join(entry["author"].split()))
    authors = [Author(_name(name)) for name in names if name.lower() not in ("others", "et al.")]
    is_scopus = entry["source"] == "Scopus"
    if is_scopus:
        share_addresses(authors, items(from_latex(first("affiliations", "affiliation"))), complete=True)
    links = re.sub(r"[\\{}]", "", " ".join(entry[name] for name in ("biburl", "url", "unique-id")))
    cited = entry["references"].split("; ") if is_scopus else entry["cited-references"].split(".\n")
    return Paper(
        ": ".join(from_latex(entry[part]) for part in ("title", "subtitle") if entry[part]),
        authors,
        ids=[*source_ids(links), numeric_id("pmid", first("pmid", "pubmed_id"))],
        doi=re.sub(r"[\\{}]", "", entry["doi"]) or next((link for link in links.split() if "doi.org/" in link), None),
        year=first("year", "date"),
        venue=from_latex(first("journal", "journaltitle", "booktitle")),
        abstract=from_latex(entry["abstract"]),
        references=[re.sub(r"[\\{}]", "", reference) for reference in cited],
    )


def _name(written: str) -> str:
    name = from_latex(written)
    parts = [part.strip() for part in name.split(",")]
    if len(parts) == 3 and SUFFIX.fullmatch(parts[1]):  # BibTeX's order is "Surname, Jr., Given"
        return f"{parts[0]}, {parts[2]}, {parts[1]}"
    # Without a comma, BibTeX's last word is the surname: "Wei LI" has no initials.
    return surname_first(name) if len(parts) > 1 or name.endswith(".") else name


def _with_cross_references(entries: Iterator[tuple[int, Entry]]) -> Iterator[tuple[int, Entry]]:
    """A paper may leave its year and venue to the volume that it names, which usually stands further down."""
    waiting: list[tuple[int, Entry]] = []
    volumes: dict[str, dict[str, str]] = {}
    for line, entry in entries:
        if entry["@type"] not in ("article", "inproceedings"):
            inherited = {"year": entry["year"] or entry["date"], "booktitle": entry["booktitle"] or entry["title"]}
            volumes[entry["@key"]] = inherited
        if entry["crossref"] and not (entry["year"] and entry["booktitle"]):
            waiting.append((line, entry))
        else:
            yield line, entry
    for line, entry in waiting:
        entry.update({name: entry[name] or text for name, text in volumes.get(entry["crossref"].lower(), {}).items()})
        yield line, entry


def _entries(file: InputFile, report: FileReport) -> Iterator[tuple[int, Entry]]:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    strings: dict[str, str] = {}
    for first_line, text in _pieces(file):
        for parsed in parse_string(text, parse_stack=[]).blocks:
            # A repeated key or field is an error to LaTeX, but the entry still describes a paper.
            block: Any = getattr(parsed, "ignore_error_block", None) or parsed
            line = first_line + (block.start_line or 0)
            try:
                if isinstance(block, model.ParsingFailedBlock):
                    raise UnusableError(_BROKEN)
                if isinstance(block, model.String):
                    strings[block.key.lower()] = _value(block.value, strings, report)
                elif isinstance(block, model.Entry):
                    entry = defaultdict(str, {"@type": block.entry_type.lower(), "@key": block.key.lower()})
                    entry.update(
                        {field.key.lower(): _value(field.value, strings, report) for field in reversed(block.fields)}
                    )
                    yield line, entry
            except UnusableError as error:
                report.flag([line], str(error))


def _pieces(file: InputFile) -> Iterator[tuple[int, str]]:
    """Runs of whole entries, each with its first line, so that a large file is never parsed at once."""
    lines: list[str] = []
    first_line, size, marks = 1, 0, 0
    for number, line in file.lines():
        if size > _CHARACTERS_PER_PIECE and _BLOCK_START.match(line):
            yield first_line, "".join(lines)
            lines, first_line, size, marks = [], number, 0, 0
        lines.append(_mended(line))
        if size + len(line) > _CHARACTERS_PER_PIECE:
            marks += 1 + sum(map(line.count, '{}",#'))
        check_record_size(size := size + len(line), number, marks)
    yield first_line, "".join(lines)


def _mended(line: str) -> str:
    if "%" in line and _COMMENTED_OUT.match(line):
        return "\n"
    # Scopus passes on stray braces in abstracts, which would cost the whole entry.
    if line.count("{") != line.count("}") and (field := _LONG_FIELD.fullmatch(line)):
        return field[1] + re.sub("[{}]", "", field[2]) + "},\n"
    return line


def _value(written: str, strings: dict[str, str], report: FileReport) -> str:
    """Without its delimiters, with @string names looked up and the parts around # joined."""
    parts, start, depth, quoted = [], 0, 0, False
    for mark in re.finditer(r'(?<!\\)[{}"#=]', written) if "#" in written or "=" in written else ():
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        quoted ^= depth == 0 and mark[0] == '"'
        if mark[0] in "#=" and depth == 0 and not quoted:
            if mark[0] == "=":  # the next field has run into this one
                raise UnusableError(_BROKEN)
            parts.append(written[start : mark.start()].strip())
            start = mark.end()
    parts.append(written[start:].strip())
    texts = [part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part) for part in parts]
    if len(texts) > 1 and sum(map(len, texts)) > LONGEST_LATEX:  # strings of strings can double at every step
        raise UnusableError(f"joins strings past the limit of {LONGEST_LATEX:,} characters")
    value = "".join(texts)
    if len(value) > len(written):
        report.spend(len(value))
    return value


FORMAT = Format("BibTeX", recognises, read)
