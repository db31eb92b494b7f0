"""`cypher`, with the same expectations of both stores."""

import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from either_store import contact

from reciproca import InputError
from reciproca.graph_schema.cypher.cookbook import COOKBOOK

COUNT = "MATCH (:Researcher)-[c:CONTACTED]->(:Researcher) RETURN count(c) AS n"

RECIPES = {
    "mutual-contacts": ({"who": "Ada Lovelace", "other": "di"}, [("bo", "Bo Chen"), ("cy", "Cy Young")]),
    "reciprocal-pairs": (
        {},
        [("ada", "Ada Lovelace", "bo", "Bo Chen", 2, 1, 1), ("bo", "Bo Chen", "di", "Di Müller", 1, 1, 1)],
    ),
    "unanswered-contacts": ({"who": "ada"}, [("cy", "Cy Young", 1)]),
    "reply-rates": (
        {},
        [
            ("bo", "Bo Chen", 2, 2, 1.0),
            ("di", "Di Müller", 2, 1, 0.5),
            ("ada", "Ada Lovelace", 1, 1, 1.0),
            ("cy", "Cy Young", 1, 0, 0.0),
        ],
    ),
    "neighbourhood": ({"who": "ada"}, [("bo", "Bo Chen", 2, 1, 1, 4), ("cy", "Cy Young", 1, 0, 0, 1)]),
    "introduction-path": (
        {"who": "ada", "other": "eve"},
        [(2, "Ada Lovelace > Bo Chen > Di Müller > Eve Quill"), (2, "Ada Lovelace > Cy Young > Di Müller > Eve Quill")],
    ),
    "bridges": (
        {},
        [("bo", "Bo Chen", 2, 2), ("cy", "Cy Young", 2, 2), ("ada", "Ada Lovelace", 1, 2), ("di", "Di Müller", 1, 2)],
    ),
    "coauthors": ({"who": "eve"}, [("di", "Di Müller", 1, 2021)]),
    "citing-strangers": ({"who": "ada"}, [("di", "Di Müller", 1), ("eve", "Eve Quill", 1)]),
    "tag-experts": ({"tag": "engines"}, [("ada", "Ada Lovelace", 1, 1), ("bo", "Bo Chen", 1, 0)]),
}


def test_the_cookbook(small):
    assert set(RECIPES) == set(COOKBOOK)
    found = {name: small.cypher(name, parameters).rows.rows() for name, (parameters, _) in RECIPES.items()}
    assert found == {name: rows for name, (_, rows) in RECIPES.items()}
    assert small.cypher("introduction-path", {"who": "ada", "other": "ada"}).records == []


def test_nodes_relationships_and_paths_look_alike(small, cli):
    query = "MATCH p = (a:Paper {id: 'p1'})-[r:PUBLISHED_IN]->(v:Venue) RETURN a, r, p, [1, 2] AS l, 'delete' AS s"
    paper = {"_label": "Paper", "id": "p1", "title": "Notes on engines", "year": 2020}
    link, venue = {"_type": "PUBLISHED_IN"}, {"_label": "Venue", "name": "VIS"}
    expected = {"a": paper, "r": link, "p": [paper, link, venue], "l": [1, 2], "s": "delete"}
    assert cli("cypher", query, "--format", "json").json == [expected]
    (row,) = cli("cypher", query, "--format", "csv").rows
    assert (row["r"], row["l"]) == ('{"_type": "PUBLISHED_IN"}', "1; 2")


def test_parameters_files_and_standard_input(small, cli, write, monkeypatch):
    query = "// by year\r\nMATCH (p:Paper) WHERE p.year > $year AND p.title <> $title\r\nRETURN p.id AS id;\r\n"
    options = ["-p", "year=2020", "-p", "title=x') DETACH DELETE p //", "--format", "csv"]
    assert cli("cypher", "--file", write("q.cypher", "\ufeff" + query), *options).rows == [{"id": "p2"}]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(query.encode())))
    assert cli("cypher", "-", *options).rows == [{"id": "p2"}]
    assert "--param title=VALUE" in cli("cypher", query).err


def test_limits_and_mistakes(small, cli):
    people = "MATCH (r:Researcher) RETURN r.id AS id ORDER BY id"
    cut = cli("cypher", people, "--max-rows", 2, "--format", "csv")
    assert (cut.rows, "cut after 2 rows" in cut.err) == ([{"id": "ada"}, {"id": "bo"}], True)
    assert not small.cypher(people, max_rows=5).truncated
    endless = "UNWIND range(1, 9999) AS a UNWIND range(1, 9999) AS b UNWIND range(1, 9999) AS c RETURN sum(a * b % c)"
    with pytest.raises(InputError, match=r"stopped after 0\.5 s"):
        small.cypher(endless, timeout=0.5)
    for query, cause in (("MATCH (r RETURN r", "The query failed"), ("MATCH (r) DETACH DELETE r", "only reads")):
        run = cli("cypher", query)
        assert (run.code, cause in run.err) == (2, True)
    assert small.cypher(COUNT).records == [{"n": 7}]


def test_queries_follow_the_record_from_many_threads(small):
    with ThreadPoolExecutor(3) as pool:
        assert [result.records for result in pool.map(small.cypher, [COUNT] * 3)] == [[{"n": 7}]] * 3
    small._record_live(contact("eve", "bo", 1700000100))
    assert small.cypher(COUNT).records == [{"n": 8}]
    small.drop_source("contacts.csv")
    assert small.cypher(COUNT).records == [{"n": 1}]


def test_the_embedded_copy_is_disposable(community, files, db):
    community.import_files(*files)
    community.cypher(COUNT)
    (copy,) = db.glob("reciproca-cache/*/cypher-*")
    copy.write_bytes(b"damaged" * 1000)
    assert community.cypher(COUNT).records == [{"n": 7}]
    shutil.rmtree(db / "reciproca-cache")
    community._record_live(contact("eve", "bo", 1700000100))
    assert community.cypher(COUNT).records == [{"n": 8}]
    assert len(list(db.glob("reciproca-cache/*/cypher-*"))) == 1


def test_neo4j_refuses_by_plan_what_the_words_would_miss(server):
    from reciproca.graph_schema.cypher import on_neo4j
    from reciproca.graph_schema.cypher.answer import Request

    for text in ("CREATE (:X)", "CALL db.labels()", "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row"):
        with pytest.raises(InputError, match="only reads"):
            on_neo4j.run(server._store().link, Request(text, {}, 10, 10))
