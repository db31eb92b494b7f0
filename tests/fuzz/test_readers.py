"""Any input gives facts that can be stored and resolved, or a ReciprocaError."""

import bz2
import csv
import gzip
import io
import json
import lzma
import math
import random
import re
from contextlib import suppress
from functools import partial

import polars as pl
import pytest
from fuzz.fuzzing import (
    SCALE,
    SEED,
    examples,
    facts_of,
    seven_zipped,
    store_and_resolve,
    tarred,
    without_hanging,
    workbook_parts,
    zipped,
)
from fuzz.samples import AMINER_PAPER, PIECES, TABLES, TEXTS, WORK
from hypothesis import given
from hypothesis import strategies as st

from reciproca.errors import ReciprocaError
from reciproca.loaders.asked import read_questions
from reciproca.loaders.bibliography.latex import from_latex
from reciproca.loaders.bibliography.names import letters, listed_names, surname_first
from reciproca.loaders.bibliography.papers import UnusableError
from reciproca.loaders.files import InputFile, ReadOptions
from reciproca.loaders.formats import all_formats
from reciproca.loaders.rosters import read_conflicts, read_people, read_submissions
from reciproca.loaders.tables.recognition import table_kinds
from reciproca.loaders.tables.times import to_seconds

LOG, POSTS = TEXTS["contacts"].encode(), TEXTS["posts as XML"].encode()
FILES = {name: text.encode() for name, text in TEXTS.items()} | {
    "UTF-16": TEXTS["people"].encode("utf-16"),
    "gzip": gzip.compress(LOG, mtime=0),
    "bzip2": bz2.compress(LOG),
    "xz": lzma.compress(LOG, preset=0),
    "zip": zipped({"a/log.csv": LOG}),
    "tar": tarred({"é/log.csv": LOG}),
    "7z": seven_zipped({"Posts.xml": POSTS}),
}


def strung(pieces, most=6):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=most).map("".join)


def mutated(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randint(0, len(content))
        end = start + rng.choice([0, 0, 1, 1, 3, 12])
        if rng.random() < 0.5:  # a whole word, which leaves the structure as it is
            start, end = rng.choice([word.span() for word in re.finditer(rb"[\w.-]+|$", content)])
        piece, elsewhere = rng.choice(PIECES).encode(), rng.randint(0, len(content))
        new = [b"", piece, piece, piece, piece * 40, rng.randbytes(end - start), content[elsewhere : elsewhere + 30]]
        content = content[:start] + rng.choice(new) + content[end:]
    return content[: rng.randint(0, len(content))] if rng.random() < 0.05 else content


def check(contents):
    """A failure shows its input. The files are resolved together, which is quicker, and mixes them too."""
    chunks = []
    for content in contents:
        try:
            chunks += facts_of(content)
        except BaseException as error:
            error.add_note(f"input: {content!r}")
            raise
    store_and_resolve(chunks)


def test_every_format_and_kind_has_a_sample_that_reads(write):
    files = [InputFile(write(name, content)) for name, content in FILES.items() if name not in ("zip", "tar")]
    assert {next(f for f in all_formats() if f.recognises(file)) for file in files} == set(all_formats())
    assert {kind.name for kind in table_kinds()} <= {name.removesuffix(" table") for name in TABLES}
    assert [name for name, content in FILES.items() if not facts_of(content)] == []


@pytest.mark.parametrize("turn", range(SCALE))
def test_damaged_files(turn):
    rng = random.Random(f"{SEED} {turn}")
    check([mutated(content, rng) for content in FILES.values() for _ in range(2)])


@pytest.mark.parametrize("turn", range(SCALE))
def test_damaged_workbooks(turn):
    rng = random.Random(f"{SEED} {turn}")
    parts = workbook_parts([["source", "target", "time"], ["Ada", 7, 45322.5]])
    name = rng.choice(["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/workbook.xml"])
    check([zipped(parts | {name: mutated(parts[name], rng)}), mutated(zipped(parts), rng)])


@st.composite
def tables(draw):
    """A known header over rows in which some cells are anything."""
    text = draw(st.sampled_from(list(TABLES.values())))
    separator = re.search("[,;\t]", text)[0]
    header, *rows = csv.reader(io.StringIO(text), delimiter=separator)
    rows = [[draw(st.just(cell) | st.sampled_from(PIECES) | strung(PIECES)) for cell in row] for row in rows * 3]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([header, *rows])
    return file.getvalue().encode()


@examples(5)
@given(st.lists(tables(), min_size=4, max_size=4))
def test_any_cells(contents):
    check(contents)


@examples(10)
@given(tables())
def test_any_cells_in_tables_that_are_not_stored(write, content):
    path = write("table", content)
    for read in (read_people, read_submissions, read_conflicts, lambda path, _: read_questions(path, ReadOptions())):
        with suppress(ReciprocaError), without_hanging():
            assert read(path, None).height <= content.count(b"\n") * 100


def shaped_like(value):
    anything = st.none() | st.booleans() | st.integers() | st.floats() | strung(PIECES)
    anything |= st.lists(anything, max_size=2) | st.dictionaries(st.just("id"), anything)
    if isinstance(value, dict):
        same = st.fixed_dictionaries({key: shaped_like(item) for key, item in value.items()})
    else:
        same = st.tuples(*map(shaped_like, value)) if isinstance(value, list) else st.just(value)
    return st.integers(0, 9).flatmap(lambda chance: anything if chance == 9 else same)


@examples(3)
@given(*map(partial(st.lists, min_size=5, max_size=5), map(shaped_like, (WORK, AMINER_PAPER))))
def test_any_json_values(works, papers):
    check("\n".join(map(json.dumps, records)).encode() for records in ([WORK, *works], [AMINER_PAPER, *papers]))


DATE_PIECES = [*"-/.: TZ+,e0١", "1", "01", "12", "31", "99", "2024", "0001", "9" * 12, "Jan", "Wed ", "PM", "UTC", "h"]


@examples(30)
@given(st.lists(strung(DATE_PIECES, 9), min_size=1, max_size=20), st.sampled_from([None, True, False]))
def test_any_dates(texts, day_first):
    with suppress(ReciprocaError):
        seconds, _ = to_seconds(pl.Series(texts), pl.Series(range(len(texts))), day_first)
        assert seconds.len() == len(texts)
        assert all(math.isfinite(second) and abs(second) < 1e13 for second in seconds.drop_nulls())


@examples(50)
@given(strung(["Ada", "van", "A.", "A.-", "LN", "Jr.", "III", "É", " and ", " & ", *" ,.-"], 12), st.booleans())
def test_any_name_keeps_its_letters(name, abbreviated):
    assert letters(surname_first(name, abbreviated=abbreviated)) == letters(name)
    assert letters("".join(listed_names(name))) in (letters(name), letters(re.sub(",? (and|&) ", "", name)))


COMMANDS = ["frac", "sqrt", "emph", "begin{array}", "end{array}", "verb", "input", "href", "item", "'", "c", "(", "["]


@examples(50)
@given(strung([*"{}$[]%&~^_\\ a", *(f"\\{command}" for command in COMMANDS)], 12))
def test_any_latex(text):
    with suppress(UnusableError):
        assert len(from_latex(text)) < 100 * (len(text) + 1)
