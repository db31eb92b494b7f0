"""Writes count at once, never twice, and through a refit."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

ME = "researcher-001"
PEOPLE = [f"researcher-{number:03}" for number in range(1, 31)]


def test_lists_are_those_of_the_python_api_whatever_has_happened(site, community):
    community.record_contact(PEOPLE[1], site.operator.peers(PEOPLE[1])[0])
    community.record_decline(site.operator.peers(PEOPLE[2])[0], PEOPLE[2])
    community.set_preferences(PEOPLE[3], interests="glacier")
    with ThreadPoolExecutor(16) as pool:
        asked = [(who, 3 + place % 2) for place, who in enumerate(PEOPLE * 2)]
        answers = list(pool.map(lambda a: site.operator("GET", f"/researchers/{a[0]}/peers?k={a[1]}"), asked))
    for (who, k), answer in zip(asked, answers, strict=True):
        for row, expected in zip(answer.json["peers"], community.recommend(who, k).to_dicts(), strict=True):
            assert row.pop("reasons") == expected.pop("reasons")
            assert row == pytest.approx(expected, abs=1e-4)
    assert site.operator.peers(PEOPLE[1], model="cfrpr") == list(
        community.recommend(PEOPLE[1], model="cfrpr")["peer_id"]
    )


def test_an_opt_out_and_a_return_show_in_everyones_next_list(community, generated, serve):
    returning = community.recommend(ME)["peer_id"][0]
    community.opt_out(returning)
    community.fold_live_events()
    operator = serve().operator

    def everyones(but):
        return "".join(operator("GET", f"/researchers/{who}/peers").text for who in PEOPLE if who != but)

    go_between = re.search(r"co-author (Researcher \d+)", everyones(returning))[1]
    leaving = community.opt_out(go_between)["id"][0]
    assert go_between not in everyones(leaving)
    assert "opted out" in operator("GET", f"/researchers/{leaving}/peers").json["detail"]
    community.opt_out(returning, opted_out=False)
    assert returning in operator.peers(ME)


def test_search_finds_names_as_they_are_typed(community, serve):
    names = ["Zoë O'Neil", "Neil Young", "Ann Lee", "Anna Leeds", "王小明"]
    community.import_files(pl.DataFrame({"name": names, "id": ["a/1", "b", "c", "d", "e"]}))
    operator = serve().operator
    typed = {"zoe": [0], "neil": [1, 0], "lee, ann": [2, 3], "Neil Yuong": [1], "小明": [4], "a/1": [0], "xq": []}
    for text, expected in typed.items():
        assert [p["name"] for p in operator.get("/researchers", q=text)["researchers"]] == [names[i] for i in expected]
    assert operator.get("/researchers/a/1")["name"] == names[0]
    assert len(operator.peers("a/1")) == 4


def test_a_retried_request_is_stored_once_and_shows_in_the_next_list(site):
    member = site.member(ME)
    first, second, *_ = member.peers(ME)
    before = site.operator.get("/stats")["counts"]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda step: member.act(ME, *step), [("send", first), ("decline", second)] * 3))
    after = site.operator.get("/stats")["counts"]
    assert (after["contacts"], after["declines"]) == (before["contacts"] + 1, before["declines"] + 1)
    assert not {first, second} & set(member.peers(ME))
    assert site.operator.get(f"/researchers/{first}/inbox")["received"][0]["peer_id"] == ME


def test_new_interests_show_in_the_next_list_and_outlast_a_refit(site, community):
    member, text = site.member(ME), "glacier permafrost drought"
    about = [row["peer_id"] for row in member.ok("POST", "/peers", {"text": text})["peers"]]
    eligible, before = member.peers(ME, k=100), member.peers(ME, k=5)
    wanted = next(who for who in about if who in eligible)
    assert wanted not in before

    member.ok("PATCH", f"/researchers/{ME}/settings", {"interests": text})
    member.ok("PATCH", f"/researchers/{ME}/settings", {"capacity": 2})
    assert wanted in member.peers(ME, k=5)
    assert community.explain(ME, wanted, 5).rank == 1 + member.peers(ME, k=5).index(wanted)
    assert sorted(member.peers(ME, k=100)) == sorted(eligible)
    community.fold_live_events()
    assert community._view().settled.people.filter(id=ME).select("interests", "capacity").row(0) == (text, 2)
    assert member.ok("PATCH", f"/researchers/{ME}/settings", {"interests": ""})["interests"] is None


def test_budgets_hold_across_requests_and_an_edit_routes_anew(site):
    operator = site.operator

    def experts(question):
        return [row["expert_id"] for row in operator.get(f"/questions/{question}/experts", k=2, budget=1)["experts"]]

    for question in ("q1", "q2"):
        operator.ok("PUT", f"/questions/{question}", {"title": "How does a laser affect a qubit?"})
    asked = experts("q1")
    for _ in range(2):
        operator.ok("POST", "/questions/q1/invitations", {"experts": asked})
        operator.ok("POST", "/questions/q1/reactions", {"user": "Researcher 002", "kind": "view", "time": 1700000000})
    assert site.community._view().snapshot.invitations.height == 2
    others = experts("q2")
    assert len(others) == 2
    assert not set(asked) & set(others)
    operator.ok("PUT", "/questions/q2", {"title": "How does drought affect a glacier?"})
    assert experts("q2") != others


def test_questions_routed_at_once_cannot_overspend_a_budget(site):
    operator, questions = site.operator, [f"q{number}" for number in range(6)]

    def invite(question, **terms):
        return operator("POST", f"/questions/{question}/invitations", {"experts": [ME, PEOPLE[1]], **terms})

    for question in questions:
        operator.ok("PUT", f"/questions/{question}", {"title": "How does a laser affect a qubit?"})
    operator.ok("PATCH", f"/researchers/{ME}/settings", {"capacity": 2})
    with ThreadPoolExecutor(6) as pool:
        statuses = [answer.status_code for answer in pool.map(invite, questions)]
    assert sorted(statuses) == [204] * 2 + [409] * 4
    assert site.community._view().snapshot.invitations.height == 4
    stored, refused = (questions[statuses.index(status)] for status in (204, 409))
    assert invite(stored).status_code == 204
    assert ME in invite(refused).json["detail"]
    assert invite(refused, budget=None).status_code == 204


def test_a_forgotten_persons_questions_go_before_the_refit(site, community, monkeypatch):
    monkeypatch.setattr(site.community, "_refresh", lambda report: None)
    operator, title = site.operator, "Is my own glacier made of permafrost and aerosol?"
    operator.ok("PUT", "/questions/own", {"title": title, "asker": ME})
    operator.ok("PUT", "/answers/reply", {"question": "own", "answerer": PEOPLE[1]})
    assert title in operator("POST", "/experts", {"title": title, "k": 60}).text
    community.forget_person(ME)
    experts = operator("POST", "/experts", {"title": title, "k": 60}).text
    assert PEOPLE[1] in experts
    assert title not in experts
    assert operator("GET", "/questions/own/experts").status_code == 404


def test_a_server_answers_before_everyones_list_is_made(generated, community, serve, monkeypatch):
    monkeypatch.setattr("reciproca.community.served.FEW_PEOPLE", 0)
    (lists,) = generated.glob("reciproca-cache/*/lists.zip")
    lists.unlink()
    site = serve()
    assert site.operator.get("/stats")["refitting"]
    assert site.operator.peers(ME) == list(community.recommend(ME)["peer_id"])
    deadline = time.monotonic() + 120
    while site.operator.get("/stats")["refitting"]:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    monkeypatch.delattr("reciproca.community.peers.Peers.recommend")
    assert len(site.operator.peers(PEOPLE[1])) == 10


def test_a_list_follows_each_of_many_writes(site, community):
    for _ in range(8):
        listed = site.operator.peers(ME)
        assert listed == site.operator.peers(ME) == list(community.recommend(ME)["peer_id"])
        site.operator.act(listed[0], "send", ME)
    assert site.community._view().snapshot.contacts.n_chunks() <= 4


def test_readers_get_the_old_models_and_the_newest_wishes_during_a_refit(site, community, db, monkeypatch):
    began, may_end, fit = threading.Event(), threading.Event(), site.community._fitter.run

    def held(*arguments):
        began.set()
        may_end.wait(120)
        return fit(*arguments)

    monkeypatch.setattr(site.community._fitter, "run", held)
    member = site.member(ME)
    written, declined, unwilling, forgotten, *rest = member.peers(ME)
    their_own = site.member(forgotten)
    member.act(ME, "send", forgotten)
    community.import_files(pl.DataFrame({"name": ["New Comer"], "interests": ["glacier"]}))
    assert began.wait(30)
    try:
        member.act(ME, "send", written)
        community.record_contact("New Comer", ME)  # of whom the old view has never heard
        community.import_files(pl.DataFrame({"source": [declined], "target": [ME], "kind": ["decline"]}), source="x")
        community.opt_out(unwilling)
        community.forget_person(forgotten)

        assert site.operator.get("/stats")["refitting"]
        assert member("GET", "/researchers/new-comer").status_code == 404
        listed = member.peers(ME, k=100)
        assert set(rest) <= set(listed)
        assert not {written, declined, unwilling, forgotten} & set(listed)
        assert their_own("GET", "/session").status_code == 401
        assert site.operator("GET", f"/researchers/{forgotten}").status_code == 404
        for path in ("/researchers?limit=100", f"/researchers/{ME}/inbox", f"/researchers/{ME}/peers?model=cfrpr"):
            assert forgotten not in member("GET", path).text
    finally:
        may_end.set()

    deadline = time.monotonic() + 120
    while site.operator.get("/stats")["counts"] != community.stats():
        assert time.monotonic() < deadline
        time.sleep(0.1)
    inbox = member.get(f"/researchers/{ME}/inbox")
    assert (inbox["received"][0]["peer_id"], inbox["sent"][0]["peer_id"]) == ("new-comer", written)
    assert not any(
        forgotten.encode() in file.read_bytes() for file in (db / "reciproca-cache").rglob("*") if file.is_file()
    )


def test_an_event_about_someone_whose_source_was_dropped_harms_nothing(community):
    community.import_files(pl.DataFrame({"source": ["a1", "b2"], "target": ["b2", "c3"]}), source="kept")
    late = {"sender": ["a1"], "recipient": ["gone9"], "time": 1.0, "occurrence": 0}
    community._record_live({"contacts": pl.DataFrame(late)})
    assert community.stats()["contacts"] == 2
