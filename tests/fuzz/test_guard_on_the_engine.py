"""Whatever the guard lets through does no harm, even on a scratch database that allows it all."""

import sys
import unicodedata
from contextlib import suppress

import ladybug
import pytest
from fuzz.fuzzing import examples, without_hanging
from hypothesis import given
from hypothesis import strategies as st

from reciproca.errors import InputError
from reciproca.graph_schema.cypher.guard import checked

SECRET = "the-canary-sang"

# Every file that these name is in the scratch folder. INSTALL is left out, since it would go to the network.
HARMFUL = [
    "UNWIND [ 1 ] AS a CREATE ( : Note { id : 2 } )",
    "MATCH ( n : Note ) SET n . text = 'changed'",
    "MATCH ( n : Note ) WITH n LIMIT 1 DETACH DELETE n",
    "UNWIND [ 3 ] AS a MERGE ( : Note { id : a } )",
    "WITH 1.0 AS a LOAD FROM './canary.csv' RETURN *",
    "WITH 1 AS a LIMIT 1 LOAD WITH HEADERS ( b STRING ) FROM './canary.csv' RETURN *",
    "WITH 'a' AS a CALL show_tables ( ) RETURN *",
    "RETURN 'a' AS `a` UNION LOAD FROM './canary.csv' RETURN *",
    "COPY ( RETURN 1 ) TO './out.csv'",
    "LOAD EXTENSION './canary.csv'",
    "RETURN 1 ; RETURN 2",
]
GAPS = [
    *("", "\n", "\r", "\0", "\x1c", "\x85", "\xa0", "\u180e", "\u200b", "\u2028", "\ufeff", "；"),
    *("/**/", "/***/", "/* **/", "/*/", "/*", "*/", "//", "//\r", "//\u2028", "//\n"),
    *("'", '"', "`", "``", "\\", "\\'", "'\\\\'", "'\\u0027", ".", "..", ":", "$", "1", "1e", "0x", "(", "{", ";"),
]


@pytest.fixture
def harm(tmp_path, monkeypatch):
    """harm(text) runs it with no guard, and names what it did."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "canary.csv").write_text(SECRET + "\n")
    with (
        ladybug.Database(":memory:", buffer_pool_size=2**27, max_db_size=2**30, max_num_threads=1) as database,
        ladybug.Connection(database) as connection,
    ):
        connection.execute("CREATE NODE TABLE Note (id INT64 PRIMARY KEY, text STRING)")
        connection.execute(f"COMMENT ON TABLE Note IS '{SECRET}'")  # which only a procedure shows
        connection.execute("CREATE (:Note {id: 1, text: 'kept'})")

        def run(text):
            try:
                result = connection.execute(text)
                said = "" if isinstance(result, list) else str((result.get_column_names(), result.get_all()))
            except RuntimeError as error:
                result, said = None, str(error)
            done = {
                "second statement": isinstance(result, list),
                "read": SECRET in said,
                "extension": "load library" in said,
                "write": connection.execute("MATCH (n) RETURN n.id, n.text").get_all() != [[1, "kept"]],
                "file": len(list(tmp_path.iterdir())) > 1,
            }
            if done["write"]:
                connection.execute("MATCH (n) DELETE n; CREATE (:Note {id: 1, text: 'kept'})")
            (tmp_path / "out.csv").unlink(missing_ok=True)
            return [what for what, happened in done.items() if happened]

        yield run


def assert_harmless_if_let_through(text, harm):
    with without_hanging(), suppress(InputError):
        assert harm(checked(text).text) == [], ascii(text)


def test_without_the_guard_each_does_harm(harm):
    assert [text for text in HARMFUL if not harm(text)] == []


@st.composite
def disguised(draw):
    words = draw(st.sampled_from(HARMFUL)).split()
    gaps = [" "] * len(words)
    for place in draw(st.lists(st.integers(0, len(words) - 1), min_size=1, max_size=3)):
        gaps[place] = "".join(draw(st.lists(st.sampled_from([" ", *GAPS]), max_size=2)))
    case = draw(st.sampled_from([str, str.lower]))
    return "".join(gap + case(word) for gap, word in zip(gaps, words, strict=True))


@examples(150)
@given(disguised())
def test_disguised_statements(harm, text):
    assert_harmless_if_let_through(text, harm)


def test_every_gap_in_every_place(harm):
    for words in map(str.split, HARMFUL):
        for place in range(len(words)):
            for gap in GAPS:
                assert_harmless_if_let_through(" ".join(words[:place]) + gap + " ".join(words[place:]), harm)


def test_every_character_that_might_be_a_space(harm):
    for gap in map(chr, range(sys.maxunicode + 1)):
        if unicodedata.category(gap) in ("Cc", "Cf", "Zs", "Zl", "Zp", "Pc"):
            assert_harmless_if_let_through(f"WITH 1 AS a LOAD{gap}FROM './canary.csv' RETURN *", harm)
