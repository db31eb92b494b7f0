"""The public graph, as other clients of the server see it."""

import os

import pytest
from either_store import assert_in_step, contact

from reciproca import Community, StoreError
from reciproca.graph_schema.neo4j import ledger, mirror
from reciproca.graph_schema.neo4j.link import Link


def test_the_graph_follows_imports_updates_and_drops(server, outside, write):
    assert outside("MATCH (:Researcher {name: 'Ada Lovelace'})-[r:AUTHORED]->(p) RETURN r.position, p.id") == [
        [1, "p1"]
    ]
    assert_in_step(server, outside)
    untouched = "MATCH ()-[c:CONTACTED]->() RETURN elementId(c) ORDER BY c.time"
    before = outside(untouched)
    server.import_files(write("papers.csv", "id,title,authors,year\np1,Renamed,Bo Chen;New Person,1999\n"))
    assert outside(untouched) == before
    assert_in_step(server, outside)
    for source in ("people.csv", "papers.csv", "questions.csv", "contacts.csv"):
        server.drop_source(source)
        assert_in_step(server, outside)


def test_live_events_from_two_processes_are_each_shown_once(server, outside, neo4j_address):
    drafts = server._store().mirror.shown().drafts
    with Community(neo4j_address) as second:
        for time, community in enumerate((server, second, second, server, server)):
            community._record_live(contact("eve", "bo", time))
            assert outside("MATCH ({id: 'eve'})-[c:CONTACTED]->() RETURN count(c)") == [[time + 1]]
    assert server._store().mirror.shown().drafts == drafts  # no full publication was needed
    assert_in_step(server, outside)
    assert server.sync().is_empty()


def test_other_peoples_nodes_are_left_alone(outside, neo4j_address, files):
    outside("CREATE (:Researcher {id: 'ada', name: 'Theirs'})-[:AUTHORED]->(:Paper {id: 'p1'}), (:Paper {id: 'p1'})")
    theirs = """MATCH (n:Researcher|Paper) WHERE n.reciproca_id IS NULL
        RETURN properties(n), COUNT { (n)--() } ORDER BY elementId(n)"""
    before = outside(theirs)
    with Community(neo4j_address) as community:
        community.import_files(*files)
        assert community.sync().is_empty()
        for file in files:
            community.drop_source(file.name)
    assert (len(before), outside(theirs)) == (3, before)
    assert outside("MATCH (n) WHERE n.reciproca_id IS NOT NULL RETURN n") == []


@pytest.mark.parametrize("then", ["import again", "cypher", "drop"])
def test_a_publication_that_is_cut_short_never_shows_and_is_finished(server, outside, write, monkeypatch, then):
    log = write("log.csv", "source,target,time\n" + "".join(f"x{n},ada,{n}\n" for n in range(6)))
    entry = ledger.entry

    def interrupted(kind, rows, *arguments, **options):
        if kind.name == "CONTACTED" and outside("MATCH (x)-[c]->() WHERE x.id STARTS WITH 'x' RETURN c"):
            raise KeyboardInterrupt
        return entry(kind, rows, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(mirror, "ROWS_PER_TRANSACTION", 2)
        patch.setattr(ledger, "entry", interrupted)
        with pytest.raises(KeyboardInterrupt):
            server.import_files(log)
    count = "MATCH ()-[c:CONTACTED]->() RETURN count(c) AS n"
    assert (outside(count), server.stats()["contacts"]) == ([[9]], 13)
    if then == "cypher":
        assert server.cypher(count).records == [{"n": 13}]
    elif then == "drop":
        server.drop_source("log.csv")
    else:
        server.import_files(log)
    assert_in_step(server, outside)


def test_a_node_that_was_marked_by_hand_is_not_doubled_by_an_import(server, outside, write):
    outside("CREATE (:Researcher {reciproca_id: 'zed', room: 7})")
    server.import_files(write("log.csv", "source,target,time\nzed,ada,1\nyan,zed,2\n"))
    assert outside("MATCH (r:Researcher {reciproca_id: 'zed'}) RETURN r.room, COUNT { (r)--() }") == [[7, 2]]


def test_a_rewrite_of_the_ledger_may_stop_anywhere(server, outside, write, monkeypatch):
    write_as_usual = Link.write

    def interrupted(link, *statements):
        results = write_as_usual(link, *statements)
        if any("ReciprocaLedger {kind: $kind}" in query for query, _ in statements):
            raise KeyboardInterrupt
        return results

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "BLOCKS_PER_DELETION", 1)
        patch.setattr(Link, "write", interrupted)
        with pytest.raises(KeyboardInterrupt):
            server.import_files(write("contacts.csv", "source,target,time\nada,cy,1700000003\n"), replace=True)
    assert server.sync().is_empty()
    assert_in_step(server, outside)
    assert outside("MATCH (e:ReciprocaLedger {kind: 'CONTACTED'}) RETURN count(e)") == [[1]]


def test_a_query_that_overlaps_a_publication_is_run_again(server, monkeypatch):
    from reciproca.graph_schema.cypher import on_neo4j

    run, overlaps = on_neo4j.run, ["contacts.csv"]

    def overlapped(link, request):
        result = run(link, request)
        while overlaps:
            server.drop_source(overlaps.pop())
        return result

    monkeypatch.setattr(on_neo4j, "run", overlapped)
    assert server.cypher("MATCH ()-[c:CONTACTED]->() RETURN count(c) AS n").records == [{"n": 0}]


def test_a_merge_keeps_what_was_added_by_hand(server, outside):
    outside(
        "MATCH (e {id: 'eve'}), (c {id: 'cy'}) CREATE (e)-[:CONTACTED {time: 5}]->(c)-[:MENTORS]->(e) SET e.room = 7"
    )
    server.merge_people("di", "eve")
    assert outside("MATCH (r:Researcher)<-[:MENTORS]-() RETURN r.id, r.room") == [["di", 7]]
    assert server.sync().rows() == [("CONTACTED", "added", 1, "brought in")]
    assert_in_step(server, outside)


def test_nothing_remains_of_a_forgotten_person(small, address, request):
    small._record_live(contact("eve", "bo", 1700000100))
    assert len(small.cypher("MATCH (r:Researcher {name: 'Eve Quill'}) RETURN r.id").records) == 1
    small.forget_person("eve")
    assert list(small._store().cache_folder.glob("*/cypher-*")) == []
    assert small.cypher("MATCH (r:Researcher {name: 'Eve Quill'}) RETURN r.id").records == []
    if address.startswith("neo4j"):
        everything = "MATCH (n) RETURN properties(n) UNION ALL MATCH ()-[n]->() RETURN properties(n)"
        text = str(request.getfixturevalue("outside")(everything))  # blocks this small are plain text
        assert "Lovelace" in text
        assert not [trace for trace in ("Quill", '"eve"', "'eve'", "ciphers") if trace in text]


def test_a_name_too_long_for_an_index_does_not_block_the_graph(server, outside, write):
    server.import_files(write("long.csv", f"source,target\n{'x' * 9000},ada\n"))
    assert_in_step(server, outside)


def test_a_writer_that_has_lost_the_lock_writes_nothing(server, outside, neo4j_address):
    link = Link(neo4j_address)
    with link.locked():
        link._mine.lock.close()
        with pytest.raises(StoreError):
            link.write(("CREATE (:Stray)", {}))
    link.close()
    assert outside("MATCH (n:Stray) RETURN n") == []


def test_py2neo_reads_the_graph(server):
    from py2neo import Graph

    login = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    graph = Graph(os.environ["NEO4J_URI"], auth=login)
    ada = graph.nodes.match("Researcher", name="Ada Lovelace").first()
    assert sorted(c.end_node["id"] for c in graph.match((ada,), "CONTACTED")) == ["bo", "bo", "cy"]
    graph.service.connector.close()
