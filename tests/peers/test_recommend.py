"""`recommend`, as a user meets it."""

import re
import subprocess
import sys

import polars as pl
import pytest
from communities import contacts, peer_tables
from polars.testing import assert_frame_equal

from reciproca import AmbiguousError, Community, InputError
from reciproca.engine.peers.learned.model import Learned
from reciproca.loaders.generated import FIELDS

ME = "Researcher 001"


@pytest.fixture
def loaded(community):
    community.import_files(*peer_tables().values())
    return community


def field_of(name):
    return list(FIELDS)[(int(name[-3:]) - 1) % len(FIELDS)]


def test_csv_and_json_have_the_documented_columns(loaded, cli):
    rows = cli("recommend", ME, "-k", 3, "--format", "csv").rows
    assert list(rows[0])[:6] == ["researcher_id", "researcher", "rank", "peer_id", "peer", "score"]
    found = cli("recommend", ME.upper(), "-k", 3, "--format", "json").json
    assert [row["peer"] for row in found] == [row["peer"] for row in rows]
    assert all(2 <= len(row["reasons"]) <= 3 and 0 < row["suits_them"] < 1 for row in found)
    assert any(row["suits_you"] != row["suits_them"] for row in found)


def test_all_lists_everyone_in_every_format(loaded, cli):
    assert len(cli("recommend", "--all", "--format", "csv").rows) == 800
    assert len(cli("recommend", "--all", "--spread", "--format", "json").json) == 800
    assert len(cli("recommend", "--all").out.splitlines()) == 801


def test_who_is_a_name_an_id_or_an_orcid(community):
    people = {
        "id": ["p1", "p2", "p3"],
        "name": ["Li Wei", "Li Wei", "Zoë Adams"],
        "orcid": [None, "0000-0002-1825-0097", None],
    }
    community.import_files(pl.DataFrame(people))
    for who, expected in [("p1", "p1"), ("https://orcid.org/0000-0002-1825-0097", "p2"), ("adams, zoe", "p3")]:
        assert community.recommend(who)["researcher_id"][0] == expected
    for who, choices in [("Li Wei", ["p1", "p2"]), ("Zoe Adms", ["p3"])]:
        with pytest.raises(AmbiguousError) as caught:
            community.recommend(who)
        assert caught.value.choices == choices


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Say whose peers"),
        ([ME, "--all"], "Say whose peers"),
        (["Qqqq"], "Nobody has"),
        ([ME, "-k", 0], "k must be"),
        ([ME, "--model", "best"], "no peer model 'best'"),
        ([ME, "--model", "crbpr", "--set", "alpha=2"], "alpha=2 is not valid"),
        ([ME, "--model", "cfrpr", "--set", "alpha=1"], "no setting 'alpha'"),
        ([ME, "--set", "shortlist"], "NAME=VALUE"),
        ([ME, "--spread"], "go with --all"),
        ([ME, "--active-since", "01/02/2024"], "not a clear date"),
        ([ME, "--institution", "Atlantis"], "No institution"),
        (["--about", " "], "Describe the interests"),
    ],
)
def test_a_mistake_exits_2_and_names_its_cause(loaded, cli, arguments, cause):
    run = cli("recommend", *arguments)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_recommending_creates_no_database(cli, db):
    assert "no database" in cli("recommend", "--all").err
    assert not db.exists()


def test_settings_reach_the_model(loaded, cli):
    def scores(*settings):
        return [row["score"] for row in cli("recommend", ME, "--model", "cfrpr", *settings, "--format", "csv").rows]

    assert scores() == scores("--set", "neighbours=all") != scores("--set", "neighbours=2")


@pytest.mark.parametrize("model", ["learned", "crbpr", "msbpr"])
def test_a_text_finds_its_field(loaded, model):
    peers = loaded.recommend_about("Monsoon rainfall and glaciers", k=5, model=model)["peer"]
    assert [field_of(name) for name in peers].count("climate") >= 4


def test_a_newcomer_gets_a_good_list_and_is_suggested_too(loaded):
    loaded.import_files(pl.DataFrame({"name": ["New Member"], "interests": [FIELDS["robots"]]}))
    assert {field_of(name) for name in loaded.recommend("New Member", k=5)["peer"]} == {"robots"}
    suggested_to = loaded.recommend_all().filter(peer="New Member")["researcher"]
    assert [field_of(name) for name in suggested_to].count("robots") >= 5


def test_filters(loaded):
    tables = peer_tables()
    on_topic = loaded.recommend(ME, k=80, topic="Qubits")["peer"]
    wrote = tables["papers"].filter(pl.concat_str("title", "abstract").str.contains("(?i)qubit"))["authors"]
    stated = tables["people"].filter(pl.col("interests").str.contains("qubit"))["name"]
    assert set() < set(on_topic) <= set(wrote.str.split(";").explode()) | set(stated)

    at_b = set(tables["people"].filter(institution="Example University B")["name"])
    everyone = set(loaded.recommend(ME, k=80)["peer"])
    assert set(loaded.recommend(ME, k=80, institution="Example University B")["peer"]) == at_b & everyone

    authors = tables["papers"].filter(pl.col("year") >= 2025)["authors"].str.split(";").explode()
    senders = tables["contacts"].filter(pl.col("time").dt.year() >= 2025)["source"]
    assert set(loaded.recommend(ME, k=80, active_since=2025)["peer"]) == (set(authors) | set(senders)) & everyone


def test_members(community):
    community.import_files(pl.DataFrame({"name": ["Al", "Bo", "Cy"], "member": ["yes", "yes", "no"]}))
    assert set(community.recommend_all(for_members=True)["researcher"]) == {"Al", "Bo"}
    assert set(community.recommend_all(members_only=True)["peer"]) == {"Al", "Bo"}


def test_events_count_at_once_without_a_refit(loaded, db, cli, monkeypatch):
    before = loaded.recommend(ME)
    written_to, declined, declining, leaving = before["peer"][:4]
    monkeypatch.setattr(Learned, "learn", None)
    assert cli("contact", ME, written_to).code == cli("contact", ME, declined, "--decline").code == 0
    with Community(db) as elsewhere:
        elsewhere.record_decline(declining, ME)
        elsewhere.opt_out(leaving)
    after = loaded.recommend(ME)
    assert after.height == 10
    assert not {written_to, declined, declining, leaving} & set(after["peer"])
    everything = loaded.recommend_all()
    assert leaving not in {*everything["researcher"], *everything["peer"]}
    assert not everything["reasons"].list.join(" ").str.contains(leaving).any()


def test_a_new_contact_opens_its_own_circle(community):
    groups = [[f"{letter}{number}" for number in range(6)] for letter in "abc"]
    community.import_files(contacts(*((x, y) for group in groups for x in group for y in group if x != y)))
    before = community.explain("a0", "c3").signals["network"]
    community.record_contact("a0", "c0")
    assert community.explain("a0", "c3").signals["network"] > before
    assert set(community.recommend("a0", k=5)["peer"]) == set(groups[2][1:])


def test_why_agrees_with_the_list(loaded, cli):
    rows = loaded.recommend(ME, k=12)
    third = loaded.explain(ME, rows["peer"][2])
    assert (third.rank, list(third.reasons)) == (3, rows["reasons"][2].to_list())
    assert third.score == pytest.approx(rows["score"][2])
    assert "number 12 of the candidates" in cli("recommend", ME, "--why", rows["peer"][11]).out
    assert cli("recommend", ME, "--why", ME, "--format", "json").json["verdict"].endswith("the same person.")


def test_why_cannot_tell_a_decline_from_a_conflict_an_opt_out_or_silence(loaded):
    declining, conflicted, leaving, silent, refusing = loaded.recommend(ME)["peer"][:5]
    loaded.import_files(pl.DataFrame({"first": [ME], "second": [conflicted]}))
    loaded.opt_out(leaving)
    for peer in (silent, refusing):
        loaded.record_contact(ME, peer)
    for peer in (declining, refusing):
        loaded.record_decline(peer, ME)

    def told(*peers):
        answers = (loaded.explain(ME, peer, settings={"shortlist": 10}) for peer in peers)
        return {(answer.verdict, answer.rank, answer.score, answer.suits_you is None) for answer in answers}

    assert len(told(declining, conflicted, leaving)) == len(told(silent, refusing)) == 1
    last = loaded.recommend(ME, k=80)["peer"][-1]
    assert told(last) == told(declining)
    with pytest.raises(InputError, match="opted out"):
        loaded.recommend(leaving)


def test_reasons_are_public_and_true(loaded):
    papers = peer_tables()["papers"].with_columns(pl.col("authors").str.split(";"))
    teams = [set(team) for team in papers["authors"]]
    checked = set()
    for asker, peer, reasons in loaded.recommend_all().select("researcher", "peer", "reasons").iter_rows():
        for reason in reasons:
            for between in re.findall(r"Researcher \d+", reason):
                checked.add("go-between")
                assert all(any({between, end} <= team for team in teams) for end in (asker, peer))
            for title in re.findall("“(.*)”", reason):
                checked.add("paper")
                assert peer in papers.filter(title=title)["authors"].explode()
    assert checked == {"go-between", "paper"}


def test_reasons_from_a_contact_log_name_nobody(community):
    community.import_files(peer_tables()["contacts"])
    reasons = community.recommend_all()["reasons"].explode()
    assert reasons.len() > 1000
    assert not reasons.str.contains(r"Researcher|\d").any()


def test_authors_of_a_huge_paper_are_neither_contacts_nor_suggested_to_each_other(community):
    crowd = [f"Author {number:03}" for number in range(300)]
    community.import_files(pl.DataFrame({"title": ["Big", "Small"], "authors": [";".join(crowd), "Al;Bo"]}))
    assert community._view().snapshot.network.in_touch.nnz == 2
    assert set(community.recommend(crowd[0])["peer"]) == {"Al", "Bo"}


def test_a_damaged_cache_is_rebuilt(loaded, db):
    expected = loaded.recommend(ME)
    files = list((db / "reciproca-cache").rglob("*.zip"))
    assert len(files) == 2
    for file in files:
        data = bytearray(file.read_bytes())
        data[len(data) // 3 : len(data) // 3 + 300] = b"\xff" * 300
        file.write_bytes(data)
    with Community(db) as again:
        assert_frame_equal(again.recommend(ME), expected)


def test_names_stay_text(community, cli):
    community.import_files(pl.DataFrame({"name": ["=cmd()", "[red]Al[/red] :smile:", "Bo"]}))
    assert "'=cmd()" in [row["peer"] for row in cli("recommend", "Bo", "--format", "csv").rows]
    assert "[red]Al[/red] :smile:" in cli("recommend", "Bo").out


def test_tidying_the_cache_spares_the_users_own_folders(community, db, write):
    own = write("db/cache/01-raw/mine.txt", "mine")
    for pair in (("a", "b"), ("b", "c")):
        community.import_files(contacts(pair))
    assert own.exists()
    assert len(list((db / "reciproca-cache").iterdir())) == 1


def test_a_newcomers_first_contact_opens_a_circle(loaded):
    loaded.import_files(pl.DataFrame({"name": ["New Member"]}))
    loaded.record_contact("New Member", ME)
    log = peer_tables()["contacts"]
    circle = {*log.filter(source=ME)["target"], *log.filter(target=ME)["source"]}
    assert len(circle & set(loaded.recommend("New Member", k=5)["peer"])) >= 3


def test_a_class_of_like_newcomers_takes_turns(loaded):
    students = [f"Student {letter * 3}" for letter in "ABCDEFGHIJKL"]
    loaded.import_files(pl.DataFrame({"name": students, "interests": "lidar odometry drone"}))
    places = loaded.recommend_all(k=5).filter(pl.col("peer").is_in(students), ~pl.col("researcher").is_in(students))
    assert places["peer"].n_unique() > 4
    assert places["researcher"].unique_counts().median() <= 2


def test_strangers_with_no_path_between_them_are_not_said_to_be_alike(community):
    groups = [[f"{letter}{number}" for number in range(6)] for letter in "abcd"]
    community.import_files(contacts(*((x, y) for group in groups for x in group for y in group if x != y)))
    assert not community.recommend_all()["reasons"].list.join(" ").str.contains("like you").any()


def test_a_closed_pipe_is_no_error(loaded):
    command = f"'{sys.executable}' -c 'from reciproca.cli import main; main()' recommend --all -k 50 --format csv"
    run = subprocess.run(f"{command} | head -1", shell=True, capture_output=True, text=True)
    assert (run.stdout[:13], run.stderr) == ("researcher_id", "")


@pytest.mark.parametrize("model", ["learned", "cfrpr"])
def test_an_unanswered_request_shows_nothing_of_the_recipients_circle(community, model):
    groups = [[f"{letter}{number}" for number in range(6)] for letter in "abc"]
    community.import_files(contacts(*((x, y) for group in groups for x in group for y in group if x != y)))
    community.import_files(pl.DataFrame({"name": ["Prying"]}))

    def listed():
        return community.recommend("Prying", k=18, model=model)["peer"].to_list()

    others = [name for name in listed() if name != "c0"]
    community.send_request("Prying", "c0")
    assert listed() == others
    community.fold_live_events()
    assert listed() == others
    community.accept_request("c0", "Prying")
    assert set(listed()[:5]) == set(groups[2][1:])
