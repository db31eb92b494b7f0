import py7zr
import pytest
from support import shared

from reciproca.loaders.formats import stack_exchange_xml

QUESTION = {"Id": 1, "PostTypeId": 1, "CreationDate": "2020-01-01T10:00:00", "OwnerUserId": 5, "Title": "Why?"}
ANSWER = {"Id": 2, "PostTypeId": 2, "ParentId": 1, "CreationDate": "2020-01-01T11:00:00", "OwnerUserId": 7}
JANUARY = 1_577_836_800 - 86_400


def on_day(day, hour=0):
    return JANUARY + day * 86_400 + hour * 3600


@pytest.mark.parametrize(
    ("name", "questions", "answers"),
    [
        ("ai", 604, 1004),
        ("beer.stackexchange.com.7z", 1029, 2277),
        ("cardano", 1042, 1496),
        ("data-explorer", 100, 274),
        ("datascience.meta", 257, 341),
        ("travel/Posts.csv.gz", 25_346, 42_847),
    ],
)
def test_real_sites_import_whole(community, name, questions, answers):
    report = community.import_files(shared(f"qa/{name}"))
    assert (community.stats()["questions"], community.stats()["answers"]) == (questions, answers)
    assert not any(file.problems for file in report.files)


@pytest.mark.parametrize("tags", ["<c++><ipa>", "|c++|ipa|"])
def test_both_spellings_of_tags(community, dump, tags):
    community.import_files(dump("Posts", [QUESTION | {"Tags": tags}]))
    assert community._view().snapshot.questions["tags"].to_list() == [["c++", "ipa"]]


def test_deleted_users_and_orphans_are_kept(community, dump):
    ownerless = {key: value for key, value in ANSWER.items() if key != "OwnerUserId"}
    community.import_files(dump("Posts", [QUESTION, ownerless, ANSWER | {"Id": 3, "ParentId": 99}]))
    answers = community._view().snapshot.answers
    assert answers.select(answers["person"].is_null(), answers["question"].is_null()).rows() == [
        (True, False),
        (False, True),
    ]


def test_chunks_may_end_anywhere(community, dump, posts, monkeypatch):
    monkeypatch.setattr(stack_exchange_xml, "CHARACTERS_PER_CHUNK", 9973)
    community.import_files(dump("Posts", posts))
    assert community.stats()["answers"] == 320


def test_a_newer_dump_updates_the_stored_one(community, dump):
    older = [QUESTION | {"AcceptedAnswerId": 2, "ClosedDate": "2020-01-02T00:00:00"}, ANSWER | {"Score": 1}]
    community.import_files(dump("Posts", older), dump("Users", [{"Id": 7, "DisplayName": "Seven"}]))
    assert not community.import_files(dump("Posts", older)).changes.written
    newer = dump("Posts", [QUESTION | {"Title": "How?"}, ANSWER | {"Score": -3}])
    community.import_files(newer.rename(newer.with_name("Posts-2021.xml")))
    snapshot = community._view().snapshot
    assert snapshot.questions.select("title", "closed").rows() == [("How?", False)]
    assert snapshot.answers.select("score", "accepted").rows() == [(-3, False)]
    assert snapshot.people["name"].to_list() == ["5", "Seven"]


def test_the_past_has_only_its_own_votes_acceptances_and_closures(community, dump):
    votes = [(2, "01"), (2, "02"), (3, "03"), (1, "04")]
    community.import_files(
        dump(
            "Posts", [QUESTION | {"AcceptedAnswerId": 2, "ClosedDate": "2020-01-09T00:00:00"}, ANSWER | {"Score": 50}]
        ),
        dump("Users", [{"Id": 7, "Reputation": 9000, "Views": 40, "CreationDate": "2019-01-01T00:00:00"}]),
        dump(
            "Votes",
            [{"Id": d, "PostId": 2, "VoteTypeId": k, "CreationDate": f"2020-01-{d}T00:00:00"} for k, d in votes],
        ),
    )
    snapshot = community._view().snapshot

    def totals(time):
        past = snapshot.before(time)
        assert past.user_totals["views"].is_null().all()
        return *past.answers.select("score", "accepted").row(0), past.user_totals["reputation"].max()

    assert totals(on_day(1, hour=12)) == (0, False, 1)  # that day's vote may have come later in the day
    assert totals(on_day(3)) == (2, False, 21)
    assert totals(on_day(5)) == (1, True, 34)
    assert [snapshot.before(on_day(day)).questions["closed"].item() for day in (5, 10)] == [False, True]


def test_without_dated_votes_the_past_has_no_scores_and_no_later_users(forum_snapshot):
    past = forum_snapshot.before(on_day(30))
    assert past.answers["score"].is_null().all()
    assert "site:9" in forum_snapshot.people["id"]
    assert "site:9" not in past.people["id"]


def test_plain_tables_join_people_by_name_but_never_by_number(community, write):
    community.import_files(
        write("papers.csv", "title,authors\nNotes,Ada Lovelace\n"),
        write("contacts.csv", "source,target\n7,8\n"),
        write("q.csv", "id,title,tags,asker\n1,Why?,a; B,7\n"),
        write("a.csv", "question,answerer,score,accepted\n1,Ada Lovelace,-2,yes\n"),
        write("e.csv", "question,user,kind\n1,7,Favorite\n"),
    )
    snapshot = community._view().snapshot
    assert snapshot.size == 4
    assert snapshot.answers.select("person", "score", "accepted").row(0) == (
        snapshot.authorships["person"][0],
        -2,
        True,
    )
    assert snapshot.reactions["kind"].to_list() == ["favourite"]
    assert snapshot.questions["tags"].to_list() == [["a", "b"]]


@pytest.mark.parametrize(("shift", "sign"), [(0, "different dates"), (10**6, "share no question")])
def test_a_second_unnamed_site_is_refused(forum, cli, dump, posts, other_posts, shift, sign):
    other = [post | {key: post[key] + shift for key in ("Id", "ParentId") if key in post} for post in other_posts]
    before = forum._store().head()
    for flags in ([], ["--dry-run"], ["--replace"]):
        run = cli("import", dump("Posts", other), *flags)
        assert (run.code, sign in run.err, "--source" in run.err) == (2, True, True)
    assert forum._store().head() == before
    assert cli("import", dump("Posts", posts)).code == 0
    assert cli("import", dump("Posts", other), "--source", "other").code == 0
    assert forum.stats()["questions"] == 200


def test_two_unnamed_sites_in_one_import_are_refused(cli, dump, posts, other_posts, tmp_path):
    run = cli("import", dump("Posts", posts).rename(tmp_path / "Posts.xml"), dump("Posts", other_posts))
    assert (run.code, "more than one site" in run.err) == (2, True)


def test_damaged_files_are_refused(cli, dump, write, posts, tmp_path):
    whole = dump("Posts", posts)
    with py7zr.SevenZipFile(tmp_path / "site.7z", "w") as archive:
        archive.write(whole, "Posts.xml")
    packed = (tmp_path / "site.7z").read_bytes()
    damaged = {
        "cut.xml": whole.read_bytes()[:-900],
        "cut.7z": packed[:-40],
        "flipped.7z": packed[:500] + bytes(50) + packed[550:],
        "cut.csv": 'Id,PostTypeId,CreationDate,Body\n1,1,2020-01-01,"never closed',
        "entities.xml": '<!DOCTYPE posts [<!ENTITY a "b">]><posts><row Id="&a;"/></posts>',
    }
    for name, content in damaged.items():
        run = cli("import", write(name, content))
        assert (run.code, name in run.err) == (2, True)
    assert cli("import", tmp_path / "site.7z").code == 0
