import networkx as nx
import pytest

from reciproca import Community


@pytest.fixture
def filled(community, files):
    community.import_files(*files)
    return community


@pytest.mark.parametrize(("name", "read"), [("graph.graphml", nx.read_graphml), ("Graph.GEXF", nx.read_gexf)])
def test_graph_files(filled, cli, tmp_path, name, read):
    assert cli("export", tmp_path / name, "--recommendations", "-k", 1).code == 0
    graph = read(tmp_path / name)
    assert graph.nodes["Paper:p2"]["label"] == 'Ciphers & <"graphs">'
    assert graph.nodes["Researcher:di"]["name"] == "Di Müller"
    assert graph.nodes["Answer:site:2"]["accepted"] is True
    assert [edge["time"] for edge in graph["Researcher:ada"]["Researcher:bo"].values()] == [1700000001.0] * 2
    categories = {category for *_, category in graph.edges(data="category")}
    assert categories >= {"AUTHORED", "CITES", "HOLDS", "TAGGED", "ANSWERS", "RECOMMENDED"}
    assert (tmp_path / name).stat().st_mode & 0o077 == 0


def test_tables_import_to_the_same_community(filled, write, tmp_path):
    namesakes = "id,name,email\nw1,Wei Li,wei@example.org\nw2,Wei Li,\nf,=1+1,\n"
    filled.import_files(write("more.csv", namesakes), write("p.csv", "id,title,authors\np3,Third,w2;Bo Chen\n"))
    filled.export(tmp_path / "tables")
    people = (tmp_path / "tables" / "people.csv").read_text()
    assert ("'=1+1" in people, "@" in people) == (True, False)
    with Community(tmp_path / "again") as again:
        again.import_files(tmp_path / "tables")
        assert again.stats() == filled.stats()
        for table in ("contacts", "declines", "papers", "grants", "questions", "answers"):
            assert again._view().snapshot.tables[table].equals(filled._view().snapshot.tables[table]), table


def test_mistakes_lose_nothing(filled, cli, write, tmp_path):
    mine = write("out/people.csv", "mine")
    for arguments, cause in (
        ([mine.parent], "--overwrite"),
        ([tmp_path / "graph.png"], ".graphml"),
        ([mine / "graph.gexf"], "cannot be written"),
        (["--recommendations"], "needs a database in Neo4j"),
        ([], "Name a"),
    ):
        run = cli("export", *arguments)
        assert (run.code, cause in run.err) == (2, True), run.err
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")
    assert cli("export", mine.parent, "--overwrite").code == 0


def test_recommendations_in_neo4j_replace_earlier_ones(server, outside, cli):
    for k in (2, 1):
        assert cli("export", "--recommendations", "-k", k).code == 0
    found = outside("MATCH (a)-[r:RECOMMENDED]->(b) RETURN a.id, r.rank, b.id, r.score ORDER BY a.id")
    assert found
    assert (
        list(map(tuple, found)) == server.recommend_all(k=1).select("researcher_id", "rank", "peer_id", "score").rows()
    )
    assert server.sync().is_empty()


def test_no_export_holds_an_address_or_a_link(filled, write, tmp_path):
    filled.import_files(write("more.csv", "id,name,email\nw1,Wei Li,wei@example.org\n"))
    filled.issue_links("w1")
    (digest,) = filled._store().read()[1]["links"]["digest"]
    for name in ("graph.graphml", "graph.gexf", "tables"):
        filled.export(tmp_path / "out" / name)
    text = "".join(path.read_text() for path in (tmp_path / "out").rglob("*.*"))
    assert ("Wei Li" in text, "@" in text, digest in text) == (True, False, False)


def test_a_graph_that_no_viewer_could_open_is_refused(filled, cli, tmp_path, monkeypatch):
    monkeypatch.setattr("reciproca.graph_schema.graph_files.MOST_ELEMENTS", 10)
    assert "Export to a folder" in cli("export", tmp_path / "out" / "graph.gexf").err
    assert list((tmp_path / "out").iterdir()) == []
