import pytest

from reciproca import InputError
from reciproca.graph_schema.cypher.guard import checked


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("CREATE (:Researcher {id: 'x'})", "change the graph"),
        ("match (r) /* harmless */ detach\ndelete r", "change the graph"),
        ("MATCH (r) SET r.name = 'x' RETURN r", "change the graph"),
        ("CALL { MERGE (:X) } RETURN 1", "change the graph"),
        ("DROP TABLE Paper", "change the graph"),
        ("LOAD CSV FROM 'file:///notes.csv' AS row RETURN row", "files"),
        ("WITH 1 AS a LOAD/**/FROM 'notes.csv' RETURN *", "files"),
        ("WITH 1 AS a LIMIT 1LOAD FROM 'notes.csv' RETURN *", "files"),
        ("WITH 1 AS a // x\rLOAD WITH HEADERS (b STRING) FROM 'notes.csv' RETURN *", "files"),
        ("MATCH (r) WITH r.load AS load LOAD WITH HEADERS (b STRING) FROM 'notes.csv' RETURN *", "files"),
        ("WITH 1 AS a LOAD\u180eFROM 'notes.csv' RETURN *", "U.180E"),
        (r"RETURN 'a\u0027 CREATE (x) //'", "escape"),
        ("COPY (MATCH (r) RETURN r) TO 'out.csv'", "files"),
        ("EXPORT DATABASE 'out'", "files"),
        ("CALL db.labels()", "procedures"),
        ("WITH 1. AS a CALL `show_tables`() RETURN *", "procedures"),
        ("RETURN apoc . cypher.runFirstColumn('x')", "procedures"),
        ("RETURN `apoc.version`()", "procedures"),
        ("INSTALL json", "extensions"),
        ("LOAD json", "extensions"),
        ("RETURN 1; RETURN 2", "one statement"),
        ("EXPLAIN RETURN 1", "starts with"),
        ("USE system RETURN 1", "starts with"),
        ("mutual-contact", "--list"),
        ("RETURN 'a", "never closed"),
        (r"MATCH (r) \u0053ET r.a = 1", "outside a string"),
        (" // nothing\n;", "empty"),
        pytest.param("RETURN " + "[" * 200, "nests", id="deep"),
        pytest.param("RETURN " + "1 + " * 50_000, "longer", id="long"),
    ],
)
def test_refused(query, cause):
    with pytest.raises(InputError, match=cause):
        checked(query)


@pytest.mark.parametrize(
    "query",
    [
        r"RETURN 'delete; it\'s LOAD CSV', " + '"call me // now"',
        "MATCH (r:Set {create: 1}) RETURN r.delete, r.call, $set AS `merge`, r.load AS load",
        "MATCH (a)-[*1..2]-(b) WHERE a.x IN (1.5e3) RETURN datetime.truncate('day', a.t)",
        "MATCH (r) WITH r, count(*) AS load WITH r ORDER BY load WITH r RETURN r",
        "MATCH (a) CALL (a) { RETURN 1 AS one } RETURN one",
    ],
)
def test_harmless_words_pass_unchanged(query):
    assert checked(query).text == query


def test_comments_and_a_final_semicolon_are_not_sent():
    assert checked("/* delete **/ RETURN $a // create\n;").text.split() == ["RETURN", "$a"]
