import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from time import time

import polars as pl
import pytest

from reciproca import Community, InputError, NotFoundError
from reciproca.engine.experts import budgets

CHESS = "rook endgame with a pawn"


def chess_questions(count):
    return pl.DataFrame({"id": [f"q{i}" for i in range(count)], "title": [f"{CHESS} {i}" for i in range(count)]})


def test_the_subject_decides_and_the_reason_links_to_answers(forum):
    best = forum.route(CHESS, link="https://example.org/q/{question}#{answer}").row(0, named=True)
    assert (best["user_id"], best["expert"], best["expert_id"]) == ("5", "5", "site:5")
    assert "answered similar questions" in best["reason"]
    question, answer = map(int, best["links"][0].removeprefix("https://example.org/q/").split("#"))
    assert (answer, question // 10 % 4) == (question + 1, 2)
    assert {"rook", "endgame", "pawn"} & set(best["evidence"][0].split())


def test_someone_still_around_beats_those_who_left(forum):
    assert forum.route("compost for tomato seedlings")["user_id"][0] == "9"


def test_never_the_asker_or_someone_who_opted_out(forum):
    forum.opt_out("site:6")
    for asker in (5, "5", "site:5"):
        rows = forum.route(CHESS, 10, asker=asker)
        assert rows.height == 10
        assert not {"5", "6"} & set(rows["user_id"])
    assert forum.route(CHESS, asker="404")["user_id"].equals(forum.route(CHESS, asker="")["user_id"])


def test_a_ranking_does_not_depend_on_the_batch(forum):
    batch = pl.DataFrame({"title": ["lager yeast", CHESS], "asker": [None, "101"], "time": ["2031-01-01", None]})
    together = forum.route_questions(batch, budget=None).filter(question=CHESS)
    assert together.drop("question_id").equals(forum.route(CHESS, asker=101).drop("question_id"))


@pytest.mark.parametrize(("reserves", "turn"), [(1, 2000), (500, 2000), (1, 7)])
def test_budgets_and_capacities_spread_a_batch_fairly(forum, monkeypatch, reserves, turn):
    monkeypatch.setattr(budgets, "QUESTIONS_PER_TURN", turn)
    monkeypatch.setattr(budgets, "MOST_RESERVES", reserves)
    forum.import_files(pl.DataFrame({"id": ["site:5", "site:6"], "name": ["Five", "Six"], "capacity": [8, 0]}))
    notes = []
    rows = forum.route_questions(chess_questions(30), 2, budget=2, notify=notes.append)
    load = Counter(rows["user_id"])
    assert (load.pop("5"), "6" in load, set(load.values())) == (8, False, {2})
    assert rows["question_id"].n_unique() == 30
    assert not rows.select("question_id", "user_id").is_duplicated().any()
    assert "Fewer than 2 experts for 24 questions" in notes[0]
    assert set(forum.route_questions(chess_questions(30), 1, budget=None)["user_id"]) == {"5"}


def test_the_daily_job_asks_nobody_twice_and_keeps_budgets(forum, cli, dump, posts):
    def asked(number, **more):
        return {"Id": number, "PostTypeId": 1, "CreationDate": "2020-07-01T09:00:00", "Title": CHESS, **more}

    def job():
        return cli("route", "--new", "--record", "-k", 1, "--budget", 1, "--format", "csv").rows

    posts += [asked(5001), asked(5002, ClosedDate="2020-07-02T00:00:00")]
    cli("import", dump("Posts", posts))
    assert [(row["question_id"], row["user_id"]) for row in job()] == [("5001", "5")]
    assert job() == []
    cli("import", dump("Posts", [*posts, asked(5003)]))
    assert [(row["question_id"], row["user_id"]) for row in job()] == [("5003", "6")]
    assert "5" not in forum.route_stored(5001, budget=None)["user_id"]


def test_a_budget_returns_after_a_week(forum):
    forum.add_invitations(1, [5], time=time() - 8 * 86_400)
    assert forum.route(CHESS, 1, budget=1)["user_id"].item() == "5"
    forum.add_invitations(11, [5])
    assert forum.route(CHESS, 1, budget=1)["user_id"].item() != "5"


def test_threads_that_record_share_the_budgets(forum):
    with ThreadPoolExecutor(4) as pool:
        lists = pool.map(lambda i: forum.route(f"{CHESS} {i}", 1, budget=1, record=True), range(8))
    assert pl.concat(lists)["user_id"].n_unique() == 8


def test_processes_that_record_share_the_budgets(opened, dump, posts):
    opened.import_files(dump("Posts", posts))
    opened.route(CHESS)
    job = (
        "import sys, reciproca; forum = reciproca.Community(); forum.route('warm'); print(flush=True); input()\n"
        "for i in range(4): print(forum.route(f'{sys.argv[1]} {i}', 1, budget=1, record=True)['user_id'].item())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    jobs = [subprocess.Popen([sys.executable, "-c", job, f"{CHESS} {name}"], **pipes) for name in "ab"]
    for started in jobs:
        started.stdout.readline()
    for ready in jobs:
        print(file=ready.stdin, flush=True)
    assert len({user for running in jobs for user in running.communicate()[0].split()}) == 8


def test_recording_never_overwrites_a_stored_question(forum):
    own_numbering = pl.DataFrame({"id": ["21"], "title": [CHESS]})
    assert forum.route_questions(own_numbering, 2)["user_id"].to_list() == ["5", "6"]
    with pytest.raises(InputError, match="belongs to another stored question"):
        forum.route_questions(own_numbering, record=True)


def test_live_events_count_at_once_and_only_once(forum, db):
    def report():
        for number in range(12):
            day = f"2020-06-{10 + number}T09:00"
            forum.add_question(f"live{number}", CHESS, tags=["chess"], asker=999, time=day)
            forum.add_answer(f"a{number}", f"live{number}", 100, body=CHESS, time=day, accepted=True)
        forum.add_question("live0", "Edited")
        forum.add_reaction("live0", 3, "view", time="2020-06-20")
        forum.add_invitations("live0", [3, "site:3"])

    assert "100" not in forum.route(CHESS)["user_id"]
    settled = forum._view().head.settled
    report()
    assert forum.route(CHESS)["user_id"][0] == "100"
    before = forum._view().snapshot
    report()
    with Community(db) as again:
        assert again.route(CHESS).equals(forum.route(CHESS))
        assert again._view().head.settled == settled
        assert all(rows.equals(before.tables[name]) for name, rows in again._view().snapshot.tables.items())
    assert before.questions.filter(id="site:live0").select("title", "tags").rows() == [("Edited", ["chess"])]
    assert (before.reactions.height, before.invitations.height) == (1, 1)


def test_a_stranger_can_be_asked_after_their_first_answer(forum):
    forum.add_answer("x", 21, 555, body=CHESS)
    assert "555" in forum.route(CHESS, 50)["user_id"]
    with pytest.raises(NotFoundError, match="No question"):
        forum.add_answer("y", "missing", 5)


def test_an_answer_can_move_to_another_question_or_a_new_user(forum):
    forum.add_answer(2, 11, None)
    forum.add_answer(2, 11, 999)
    snapshot = forum._view().snapshot
    question, person = snapshot.answers.filter(id="site:2").select("question", "person").row(0)
    assert (snapshot.questions["id"][question], snapshot.people["id"][person]) == ("site:11", "site:999")


def test_a_forgotten_user_does_not_return_through_live_events(forum):
    forum.forget_person("site:5")
    forum.add_answer("x", 21, 5, body=CHESS)
    assert "5" not in forum.route(CHESS, 50)["user_id"]
    assert "site:5" not in forum._store().read()[1]["answers"]["person"]


def test_each_site_has_its_own_users_and_model(forum, dump, other_posts):
    forum.import_files(dump("Posts", other_posts), source="chess.stackexchange.com")
    with pytest.raises(InputError, match="--site"):
        forum.route(CHESS)
    rows = forum.route(CHESS, site="chess.stackexchange.com", record=True)
    assert rows["expert_id"].str.starts_with("chess.stackexchange.com:").all()
    assert rows["links"][0][0].startswith("https://chess.stackexchange.com/a/")
    assert forum.route(CHESS, site="site")["expert_id"][0] == "site:5"


def test_one_undated_answer_is_enough(community):
    questions = pl.DataFrame({"id": ["1"], "title": ["?"], "asker": ["ann"]})
    community.import_files(questions, pl.DataFrame({"question": ["1"], "answerer": ["bo"]}))
    assert community.route("anything").select("user_id", "score").rows() == [("bo", 1.0)]


def test_expertise_by_tag_and_on_a_question(forum, cli):
    (by_tag,) = cli("expertise", "5", "--format", "json").json
    assert (by_tag["tag"], by_tag["rank"], by_tag["votes"]) == ("chess", 1, 6 * by_tag["accepted"])
    assert forum.expertise_by_tag(tag="Chess")["user_id"][:2].to_list() == ["5", "6"]
    (on_question,) = cli("expertise", "6", "--on", CHESS, "--format", "json").json
    assert (on_question["rank"], on_question["of"]) == (2, 16)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give one of"),
        ([" "], "empty"),
        (["why", "-k", 0], "k must be"),
        (["why", "--time", "soon"], "not a time"),
        (["why", "--link", "https://example.org"], "{answer}"),
        (["--id", "404"], "No question"),
        (["--questions", "id,body\n1,why\n"], "title"),
        (["--questions", "id,title\n1,why\n1,how\n"], "line 3: another question has the id"),
        (["--questions", "title,time\nwhy,soon\n"], "line 2"),
    ],
)
def test_mistakes_name_their_cause(forum, cli, write, arguments, cause):
    run = cli("route", *(write("asked.csv", a) if "\n" in str(a) else a for a in arguments))
    assert (run.code, cause in run.err) == (2, True), run.err
