"""Edits made directly in Neo4j."""

import pytest

from reciproca import InputError

PAIR = "MATCH (a:Researcher {id: $a}), (b:Researcher {id: $b}) "


def person(community, who):
    return community._view().snapshot.people.filter(id=who).row(0, named=True)


def test_a_contact_added_by_hand_reaches_the_next_recommendation(server, outside, cli):
    assert "di" in server.recommend("ada")["peer_id"]
    outside(PAIR + "CREATE (a)-[:CONTACTED {time: datetime('2024-01-01T01:00+01:00')}]->(b)", a="ada", b="di")
    assert cli("sync", "--format", "csv").rows == [
        {"kind": "CONTACTED", "edit": "added", "count": "1", "outcome": "brought in"}
    ]
    assert "di" not in server.recommend("ada")["peer_id"]
    assert outside(PAIR + "MATCH (a)-[c]->(b) RETURN c.time", a="ada", b="di") == [[1704067200.0]]
    assert "no edits" in cli("sync").err


def test_relationships_are_deleted_changed_and_repeated(server, outside):
    outside("MATCH ({id: 'ada'})-[c:CONTACTED {occurrence: 1}]->() DELETE c")
    outside("MATCH ({id: 'ada'})-[c:CONTACTED]->({id: 'cy'}) SET c.time = '2020-01-01'")
    outside("MATCH (a {id: 'di'})-[c:CONTACTED]->(b) CREATE (a)-[d:CONTACTED]->(b) SET d = properties(c)")
    outside("MATCH ()-[c:CONFLICTS_WITH|DECLINED]->() DELETE c")
    outside(PAIR + "CREATE (a)-[:CONFLICTS_WITH]->(b)", a="eve", b="bo")
    assert set(server.sync()["outcome"]) == {"brought in"}
    stats = server.stats()
    assert (stats["contacts"], stats["declines"], stats["conflicts"]) == (7, 0, 1)
    assert server._view().snapshot.contacts["time"].min() == 1577836800
    assert server.sync().is_empty()


def test_new_people_and_papers_are_adopted(server, outside):
    outside("""MATCH (a:Researcher {id: 'ada'}), (old:Paper {id: 'p2'})
        CREATE (z:Researcher {name: 'Zed Okafor', interests: ['maps', 'graphs'], room: 7})-[:CONTACTED]->(a),
        (a)-[:AUTHORED]->(:Paper {title: 'By hand', year: '2024'})<-[:AUTHORED]-(z), (a)-[:AUTHORED]->(old)""")
    server.sync()
    stats = server.stats()
    assert [stats[name] for name in ("researchers", "papers", "authorships", "contacts")] == [6, 3, 7, 8]
    zed = "MATCH (z:Researcher {name: 'Zed Okafor'}) RETURN z.interests, z.room, COUNT { (z)-->() }"
    assert outside(zed) == [["maps; graphs", 7, 2]]
    assert server.sync().is_empty()


def test_an_import_keeps_edits_and_successive_edits_add_up(server, outside, write):
    outside("MATCH (r:Researcher {id: 'bo'}) SET r.interests = 'by hand'")
    server.import_files(write("people.csv", "id,name,interests\nbo,Bo Y. Chen,imported\n"))
    assert outside("MATCH (r:Researcher {id: 'bo'}) RETURN r.name, r.interests") == [["Bo Y. Chen", "by hand"]]
    server.sync()
    outside("MATCH (r:Researcher {id: 'bo'}) SET r.capacity = 2, r.opted_out = true")
    server.sync()
    bo = person(server, "bo")
    assert [bo[name] for name in ("name", "interests", "capacity", "opted_out")] == ["Bo Y. Chen", "by hand", 2, True]


def test_a_careless_delete_erases_nothing_and_can_be_undone(server, outside, cli):
    stats, everything = server.stats(), "MATCH (a)-[r]->(b) RETURN count(r)"
    before = outside(everything)
    outside("MATCH (r:Researcher {id: 'ada'}) DETACH DELETE r")
    run = cli("sync", "--format", "csv")
    assert ({row["outcome"] for row in run.rows}, "--discard" in run.err) == ({"left"}, True)
    assert server.stats() == stats
    server.sync(discard=True)
    assert (outside(everything), server.sync().height) == (before, 0)


def test_a_value_of_the_wrong_type_is_named_and_can_be_discarded(server, outside):
    outside(PAIR + "CREATE (a)-[:CONTACTED {time: 'yesterday'}]->(b) SET a.capacity = 'many'", a="ada", b="di")
    with pytest.raises(InputError, match=r"Researcher\.capacity is 'many'"):
        server.sync()
    server.sync(discard=True)
    assert (server.sync().height, server.stats()["contacts"]) == (0, 7)


def test_the_embedded_store_has_nothing_to_sync(community, files, cli):
    community.import_files(*files)
    assert "needs a database in Neo4j" in cli("sync").err


@pytest.mark.parametrize("again", ["{name: 'Eve Quill'}", "{id: 'eve'}"])
def test_a_forgotten_person_does_not_come_back(server, outside, again):
    server.forget_person("eve")
    assert server.sync().is_empty()
    stats = server.stats()
    outside(f"""MATCH (a:Researcher {{id: 'ada'}}), (p:Paper {{id: 'p1'}}), (d:Researcher {{id: 'di'}})
        CREATE (p)<-[:AUTHORED]-(:Researcher {again})-[:CONTACTED]->(a)-[:CONTACTED]->(d)""")
    report = server.sync()
    assert set(report.filter(outcome="erased")["kind"]) == {"Researcher", "AUTHORED", "CONTACTED"}
    assert server.stats() == stats | {"contacts": stats["contacts"] + 1}
    assert outside("MATCH (r:Researcher) RETURN r.id ORDER BY r.id") == [["ada"], ["bo"], ["cy"], ["di"]]
    assert server.sync().is_empty()


def test_an_edit_replaces_a_members_settings_every_time(server, outside):
    for _ in range(2):
        server.set_preferences("bo", interests="knots", capacity=1, opted_out=False)
        outside("MATCH (r:Researcher {id: 'bo'}) SET r.capacity = 2, r.opted_out = true")
        server.sync()
        assert server.preferences("bo") == {"interests": "knots", "capacity": 2, "opted_out": True}


def test_a_year_that_no_date_has_is_refused(server, outside):
    outside("MATCH (p:Paper {id: 'p1'}) SET p.year = 20200101")
    with pytest.raises(InputError, match=r"Paper\.year is 20200101"):
        server.sync()
    server.sync(discard=True)
    assert server.sync().is_empty()
