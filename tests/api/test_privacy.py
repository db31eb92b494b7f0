"""What a member cannot find out."""

import polars as pl
import pytest

ME = "researcher-001"


def all_that_is_seen(member, me, them):
    """Every answer that a member can get about a pair."""
    reads = [
        f"/researchers/{who}{part}" for who in (me, them) for part in ("", "/neighbourhood", "/inbox", "/settings")
    ]
    reads += [f"/researchers/{me}/{part}" for part in (f"explanation?peer={them}", f"path?to={them}", "peers?k=100")]
    reads += [f"/researchers/{me}/peers?model=cfrpr", "/researchers?limit=100", "/session", "/health", "/stats"]
    answers = [member("GET", path) for path in reads]
    answers += [
        member("POST", "/peers", {"text": "glacier qubit protein", "k": 100}),
        member("POST", f"/researchers/{me}/contacts", {"peer": them}),
        member("POST", f"/researchers/{me}/contacts", {"peer": them, "action": "accept"}),
    ]
    experts = member.ok("POST", "/experts", {"title": "glacier qubit protein", "k": 100})["experts"]
    return [(a.status_code, a.text, list(a.headers)) for a in answers], {row["expert_id"] for row in experts}


def test_a_sender_cannot_tell_a_decline_from_silence(site):
    sender = site.member(ME)
    them = sender.peers(ME)[0]
    sender.act(ME, "send", them)
    in_silence = all_that_is_seen(sender, ME, them)

    recipient = site.member(them)
    assert recipient.act(them, "decline", ME)["status"] == "declined"
    assert [row["peer_id"] for row in recipient.get(f"/researchers/{them}/inbox")["declined"]] == [ME]
    assert all_that_is_seen(sender, ME, them) == in_silence

    assert recipient.act(them, "accept", ME)["status"] == "connected"
    assert sender.get(f"/researchers/{ME}/inbox")["connected"][0]["peer_id"] == them


@pytest.fixture
def chain(community, serve):
    """Ada wrote with Bo, Bo with Cy, and Di with Eve. Cy and Di, and Ada and Eve, are privately in touch."""
    authors = ["Ada One;Bo Two", "Bo Two;Cy Three", "Di Four;Eve Five", "Fay Six"]
    pairs = [("Cy Three", "Di Four"), ("Ada One", "Eve Five")]
    community.import_files(
        pl.DataFrame({"title": ["Engines", "Graphs", "Ciphers", "Looms"], "authors": authors}),
        pl.DataFrame([*pairs, *(pair[::-1] for pair in pairs)], ["source", "target"], orient="row"),
    )
    return serve()


def test_drawings_hold_co_authors_and_ones_own_contacts_only(chain):
    def people(member, path, **query):
        return [node["name"].split()[0] for node in member.get(f"/researchers/{path}", **query)["nodes"]]

    ada, bo = chain.member("ada-one"), chain.member("bo-two")
    assert people(ada, "ada-one/neighbourhood") == ["Ada", "Eve", "Bo"]
    assert people(bo, "ada-one/neighbourhood") == ["Ada", "Bo"]
    assert people(ada, "ada-one/path", to="cy-three") == ["Ada", "Bo", "Cy"]
    assert people(ada, "ada-one/path", to="di-four") == ["Ada", "Eve", "Di"]
    assert people(bo, "bo-two/path", to="di-four") == []
    edges = ada.get("/researchers/ada-one/path", to="di-four")["edges"]
    assert [(edge["kind"], edge["papers"]) for edge in edges] == [("contact", 0), ("coauthor", 1)]

    profile = ada.get("/researchers/bo-two")
    bo.ok("PATCH", "/researchers/bo-two/settings", {"opted_out": True, "capacity": 0})
    assert people(ada, "ada-one/path", to="cy-three") == []
    assert ada.get("/researchers/bo-two") == profile
    assert "bo-two" not in chain.operator.peers("fay-six")


def test_members_cannot_count_contacts_or_invitations(chain):
    ada = chain.member("ada-one")
    assert ada("GET", "/researchers/ada-one/peers?model=adamic-adar").status_code == 403
    for probe in ({"budget": 1}, {"asker": "Bo Two"}):
        assert ada("POST", "/experts", {"title": "Graphs", **probe}).status_code == 403


def test_a_member_is_not_taken_for_the_site_user_with_their_number(community, serve):
    community.import_files(
        pl.DataFrame({"id": ["7"], "name": ["Ada One"]}), pl.DataFrame({"title": ["Engines"], "authors": ["Ada One"]})
    )
    question = pl.DataFrame({"id": ["1"], "title": ["Engines"], "asker": ["8"], "time": [1700000000]})
    answer = pl.DataFrame({"id": ["2"], "question": ["1"], "answerer": ["7"], "time": [1700000100]})
    community.import_files(question, answer, source="forum")
    experts = serve().member("7").ok("POST", "/experts", {"title": "Engines"})["experts"]
    assert [row["expert_id"] for row in experts] == ["forum:7"]


def test_addresses_are_for_the_operator(community, serve):
    community.import_files(
        pl.DataFrame({"name": ["Ada One", "Bo Two"], "email": ["ada@example.org", "bo@example.org"]}),
        pl.DataFrame({"source": ["Cy@example.org", "di@example.org"], "target": ["ada@example.org", "bo@example.org"]}),
    )
    site = serve()
    ada, bo = site.member("ada@example.org"), site.member("bo-two")
    interests = "Looms. Write to bo@example.org"
    assert bo.ok("PATCH", "/researchers/bo-two/settings", {"interests": interests})["interests"] == interests

    for path in ("", "?q=example", "?q=cy", "/bo-two", "/ada-one/inbox", "/ada-one/peers"):
        response = ada("GET", f"/researchers{path}")
        assert (response.status_code, "@" in response.text) == (200, False), response.text
    assert ada("GET", "/researchers/bo@example.org").status_code == 404
    assert ada.get("/researchers", q="bo@example.org")["researchers"] == []
    assert site.operator.get("/researchers", q="bo@example.org")["researchers"][0]["id"] == "bo-two"

    stand_in = ada.get("/researchers/ada-one/inbox")["received"][0]["peer_id"]
    assert ada.act("ada-one", "accept", stand_in)["status"] == "connected"
    assert site.operator.get("/researchers/ada-one/inbox")["connected"][0]["peer_id"] == "cy@example.org"
