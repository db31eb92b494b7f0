"""Small inputs that would take all memory or time, and what each is told.

`python -m fuzz.bombs`, from tests/, prints the processor time and peak memory of each in a process of its own.
"""

import bz2
import gzip
import json
import lzma
import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from reciproca.errors import InputError
from reciproca.graph_schema.cypher.guard import checked
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.formats import all_formats
from reciproca.loaders.reading import read_input

HANG = 120
MB = 1024 * 1024
MEMORY_CAP = 1536 * MB
EDGES = b"1 2\n" * (MB // 4)
EXPANSION = "limit of 250 times its size"
SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"


def bombs():
    """Each name, with a function that makes the input, and a pattern for the message. None: it is simply read."""
    from fuzz.fuzzing import seven_zipped, tarred, workbook_parts, zipped

    def workbook(rows, *changes):
        parts = workbook_parts([["name"], *rows])
        for name, old, new in changes:
            assert old in parts[name]
            parts[name] = parts[name].replace(old, new)
        return zipped(parts)

    def sheet_with(xml):
        return workbook([["Ada"]], (SHEET, b"</sheetData>", xml + b"</sheetData>"))

    def dblp(body, entities=""):
        return f"<!DOCTYPE dblp [{entities}]><dblp><article><title>{body}</title></article></dblp>"

    def bibtex(title="T", author="A", before=""):
        return f"{before}@article{{a, author = {{{author}}}, title = {title}}}\n"

    def openalex(more):
        return '{"title": "T", "authorships": [], ' + more + "}\n"

    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    doubling = '@string{s0 = "ha"}\n' + "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(60))
    ris, row = "TY  - JOUR\nTI  - T\n", '<row Id="1" PostTypeId="1" CreationDate="2020-01-01"'
    return {
        "gzip": (lambda: gzip.compress(EDGES) * 4096, EXPANSION),
        "bzip2": (lambda: bz2.compress(EDGES[:65536]) * 65536, EXPANSION),
        "xz": (lambda: lzma.compress(EDGES, preset=0) * 4096, EXPANSION),
        "zip": (lambda: zipped({"a": EDGES * 40}), EXPANSION),
        "zip of bzip2": (lambda: zipped({"a": EDGES[:400]}, zipfile.ZIP_BZIP2), "limited to .* deflate"),
        "7z": (lambda: seven_zipped({"Posts.xml": EDGES * 40}), EXPANSION),
        "gzip in tar in gzip": (
            lambda: gzip.compress(tarred(dict.fromkeys(map(str, range(300)), gzip.compress(EDGES) * 15))),
            EXPANSION,
        ),
        "zip in zip": (lambda: zipped({"a": zipped({"b": EDGES})}), "limit of one level"),
        "deep folders": (lambda: zipped({"a/" * 1500 + "b": EDGES[:4]}), "limit of 256"),
        "xlsx: long string": (lambda: workbook([["Ada"]], (STRINGS, b"Ada", b"a" * 40 * MB)), EXPANSION),
        "xlsx: shared string": (lambda: workbook([["Ada"]] * 3000, (STRINGS, b"Ada", b"a" * MB)), "limit of 1,0.. MB"),
        "xlsx: declared size": (lambda: workbook([["Ada"]], (SHEET, b'"A1:A2"', b'"A1:XFD1048576"')), None),
        "xlsx: far cell": (lambda: sheet_with(b'<row><c r="XFD999999"><v>1</v></c></row>'), "limit of 60,000,000"),
        "xlsx: hidden far cell": (lambda: sheet_with(b"<row><c r='XFD999999'><v>1</v></c></row>"), "limit of 1,0.. MB"),
        "XML entities": (lambda: dblp("&e10;", laughs), "limit.*entities"),
        "XML: one entity, often": (lambda: dblp("&e;" * 100_000, f'<!ENTITY e "{"a" * 50_000}">'), "limit.*entities"),
        "XML nesting": (lambda: dblp("<i>" * 100_000), "limit: 256 levels"),
        "XML elements": (lambda: dblp("<i/>" * 2 * MB), "limit of 1,000,000"),
        "dump nesting": (lambda: "<posts>" + f"{row}>" * 10_000, "limit of 256 levels"),
        "dump attribute": (lambda: f'<posts>{row} Body="' + "a" * 20 * MB, "limit of 16 MB"),
        "JSON nesting": (lambda: openalex('"a": ' + "[" * 100_000), "limit of about 1,000 levels"),
        "JSON values": (lambda: openalex('"a": [' + "[]," * 4 * MB), "limit of 1,000,000"),
        "JSON broken lines": (lambda: openalex('"a": 1') + "{\n" * MB, "limit of 1,000"),
        "JSON inverted abstract": (
            lambda: openalex(f'"abstract_inverted_index": {{"{"a" * MB}": {list(range(10_000))}}}'),
            "limit of 64 MB",
        ),
        "BibTeX braces": (lambda: bibtex("{" * 2 * MB + "}" * 2 * MB), "limit of 1,000,000"),
        "LaTeX nesting": (lambda: bibtex("{" + "\\emph{" * 10_000 + "}" * 10_001), "limit.*100 levels"),
        "LaTeX backtracking": (lambda: bibtex("{" + "\\textbf{\\sqrt[" * 24 + "}" * 25), "limit of 10 steps"),
        "LaTeX accents": (lambda: bibtex("{" + "\\'{" * 40 + "a" + "}" * 41), "limit of 10 steps"),
        "LaTeX title": (lambda: bibtex("{" + "\\title{a\\maketitle\\maketitle}" * 30 + "}"), None),
        "combining marks": (lambda: "PT J\nAU a" + "\u0301\u0323" * MB + "\nTI T\nER\n", None),
        "affiliation": (lambda: f"{ris}AU  - A\nAD  - " + "University of A, " * 20_000, "limit of 5,000"),
        "institution": (lambda: "name;institution\nAda;" + "University of A, " * 20_000, "limit of 5,000"),
        "BibTeX doubling strings": (lambda: bibtex("s60", before=doubling), "limit of 100,000 characters"),
        "BibTeX: one string, often": (lambda: f'@string{{s = "{"a" * 99_000}"}}\n' + bibtex("s") * 5000, EXPANSION),
        "BibTeX authors": (lambda: bibtex(author="Ada and " * 50_000 + "Alan"), "limit of 20,000"),
        "endless line": (lambda: ris + "AB  - " + "a" * 70 * MB, "limit of 64 MB"),
        "endless record": (lambda: ris + "a\n" * 2 * MB, "limit of 1,000,000"),
        "one address for all": (lambda: f"{ris}DB  - Scopus\nAD  - {'a' * MB}\n" + "AU  - A\n" * 10_000, "limit of 64"),
        "initials": (lambda: ris + "AU  - Ng, " + "A.-" * 200 + "!\nAU  - Ng " + "A.-" * 200 + "!\nER  - \n", None),
        "endless edge": (lambda: "1 2\n" + "3 " * 12 * MB, "limit of 16 MB"),
        "endless cell": (lambda: 'name\n"' + ("a" * 99 + "\n") * 250_000, "limit of 16 MB"),
        "columns": (lambda: "name" + "," * 10 * MB, "limit of 1,000,000"),
        "authors in a table": (lambda: "title,authors\nT," + "a;" * MB, "limit of 20,000"),
        "one sender for all": (lambda: f"source,target\n{'a' * MB}," + "b;" * 100_000, EXPANSION),
        "Cypher length": (lambda: "RETURN " + "1 + " * 10 * MB, "limit of 100,000"),
        "Cypher brackets": (lambda: "RETURN " + "[(" * 40_000, "limit of 100 deep"),
        "Cypher CASE": (lambda: "RETURN " + "CASE WHEN " * 9000, "limit of 100 deep"),
    }


def set_off(folder):
    """For each name: what it was told, then the seconds and the peak megabytes of the process that read it."""
    for name, (make, _) in bombs().items():
        content = make()
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
    environment = os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}  # stacks count as memory
    child = subprocess.run(
        [sys.executable, "-P", __file__, folder], stdout=subprocess.PIPE, env=environment, check=True
    )
    return {name: outcome for name, *outcome in map(json.loads, child.stdout.splitlines())}


def _told(path):
    reports, refusal = [], []
    try:
        if path.name.startswith("Cypher"):
            checked(path.read_text())
        else:
            list(read_input(path, ReadOptions(), reports))
    except InputError as error:
        refusal = [str(error)]
    remarks = [text for report in reports for text in (*report.notes, *(p.cause for p in report.problems))]
    return " ".join(refusal + remarks)


def _read_each_under_the_cap(folder):
    """Forked, which spares each the imports."""
    import resource

    all_formats()
    for path in sorted(folder.iterdir()):
        outcome = folder / "outcome"
        outcome.write_text("the process died")
        if not (child := os.fork()):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
            signal.alarm(HANG)
            outcome.write_text(_told(path))
            os._exit(0)
        usage = os.wait4(child, 0)[2]
        print(json.dumps([path.name, outcome.read_text(), sum(usage[:2]), usage.ru_maxrss >> 10]), flush=True)


if __name__ == "__main__" and sys.argv[1:]:
    _read_each_under_the_cap(Path(sys.argv[1]))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (told, seconds, megabytes) in set_off(scratch).items():
            print(f"{name:26} {seconds:5.1f} s {megabytes:5} MB  {told[:100]}")
