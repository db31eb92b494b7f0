import pytest
from either_store import contact
from polars.testing import assert_frame_equal
from support import shared

from reciproca import Community, StoreError


def record(address):
    with Community(address) as community:
        head, facts = community._store().read()
    return head.revision, head.settled, {name: rows.rows() for name, rows in facts.items()}


def test_a_round_trip_loses_nothing(address, files, cli, tmp_path, write):
    with Community(tmp_path / "original") as original:
        for file in files:
            original.import_files(file)
        original._record_live(contact("eve", "bo", 1))
        original.import_files(write("people.csv", "id,name,email\nbo,Bo Chen,bo@example.org\n"))
        original._record_live(contact("eve", "cy", 2))
    assert "contacts: 9" in cli("copy", tmp_path / "original", address).err
    assert cli("copy", tmp_path / "backup").code == 0
    assert record(tmp_path / "original") == record(address) == record(tmp_path / "backup")
    assert "already" in cli("copy", tmp_path / "original", address).err

    for each in (address, tmp_path / "original"):  # a copy goes on as the original does
        assert cli("sources", "--drop", "contacts.csv", "--db", each).code == 0
    assert record(tmp_path / "original") == record(address)


def test_a_target_that_holds_other_data_is_refused(small, address, files, tmp_path):
    before = record(address)
    with Community(tmp_path / "other") as other:
        other.import_files(files[0])
        with pytest.raises(StoreError, match="already holds"):
            other.copy_to(address)
    assert record(address) == before


def test_a_missing_source_creates_nothing(cli, tmp_path):
    assert "There is no database" in cli("copy", tmp_path / "absent", tmp_path / "target").err
    assert not (tmp_path / "target").exists()


def test_a_copy_to_neo4j_is_there_for_other_clients(community, files, neo4j_address, outside):
    community.import_files(*files)
    community.copy_to(neo4j_address)
    assert outside("MATCH (r:Researcher) RETURN count(r)") == [[5]]


@pytest.mark.parametrize("data", ["contacts/CollegeMsg.txt.gz", "papers/vis.csv.gz"])
def test_both_stores_give_the_same_answers(community, neo4j_address, data):
    with Community(neo4j_address) as server:
        for each in (community, server):
            each.import_files(shared(data))
        lists = community.recommend_all()
        assert lists.height > 10_000
        assert_frame_equal(server.recommend_all(), lists, check_exact=True)

        snapshot = community._view().snapshot
        busiest = (snapshot.contacts["sender"] if snapshot.contacts.height else snapshot.authorships["person"]).mode()
        who = snapshot.people["id"][busiest.min()]
        values = {"who": who, "other": lists.filter(researcher_id=who)["peer_id"][0], "tag": "none"}
        for name, parameters in community.cookbook().select("name", "parameters").rows():
            given = {parameter: values[parameter] for parameter in parameters}
            ours, theirs = (each.cypher(name, given, timeout=300).records for each in (community, server))
            assert ours == theirs, name
