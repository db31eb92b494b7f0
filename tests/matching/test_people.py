import io

import fastexcel
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reciproca import Community, InputError

COAUTHORS = [{"Ada Lovelace", "Bo Müller"}, {"Ada Lovelace", "Di Prince"}, {"Eve Adams", "Flo Rida"}]


def pairs(result):
    return {frozenset(pair) for pair in result.rows["first", "second"].iter_rows()}


def names(*people, **columns):
    return pl.DataFrame({"name": people, **columns})


def test_the_command_pairs_everyone_it_can_and_names_the_rest(library, cli):
    run = cli("match", "people", "--format", "csv")
    assert run.code == 0
    assert list(run.rows[0])[:3] == ["first", "second", "score"]
    paired = [row[side] for row in run.rows for side in ("first", "second")]
    assert len(set(paired)) == len(paired) == 8
    assert all(row["reason"] and row["reason_for_second"] for row in run.rows)
    (left_out,) = library.match_people().short["name"]
    assert left_out not in paired
    assert f"{left_out} (id" in run.err
    assert "Raise --per-person" in run.err


def test_the_score_is_the_harmonic_mean_of_what_explain_gives_each_way(library):
    first, second, score = library.match_people().rows.row(0)[:3]
    one, other = library.explain(first, second).suits_you, library.explain(second, first).suits_you
    assert score == pytest.approx(2 * one * other / (one + other), abs=1e-4)


@settings(max_examples=5)
@given(data=st.data(), per_person=st.integers(1, 3))
def test_no_rule_is_broken_in_any_round(tmp_path_factory, data, per_person):
    links = st.lists(st.lists(st.integers(1, 12), min_size=2, max_size=2, unique=True), min_size=1, max_size=12)
    contacts, declines, conflicts = (data.draw(links) for _ in range(3))
    barred = {frozenset(map(str, pair)) for pair in (*contacts, *declines, *conflicts)}
    with Community(tmp_path_factory.mktemp("db") / "db") as community:
        community.import_files(
            pl.DataFrame(contacts, ["source", "target"], orient="row"),
            pl.DataFrame(declines, ["source", "target"], orient="row").with_columns(kind=pl.lit("decline")),
            pl.DataFrame(conflicts, ["first", "second"], orient="row"),
        )
        absent = str(contacts[0][0])
        community.opt_out(absent)
        everyone = set().union(*barred) - {absent}
        for name in ("first", "second"):
            result = community.match_people(per_person)
            counts = {person: sum(person in pair for pair in pairs(result)) for person in everyone}
            assert len(pairs(result)) == result.rows.height == sum(counts.values()) / 2
            assert not pairs(result) & barred
            assert max(counts.values()) <= per_person
            assert set(result.short["name"]) == {person for person, count in counts.items() if count < per_person}
            if pairs(result):
                community.save_round(name, result)
                barred |= pairs(result)


def test_a_live_decline_counts_and_reads_like_any_other_bar(library):
    two = names("Cy Young", "Gus Grissom")
    assert len(pairs(library.match_people(attendees=two))) == 1
    library.record_decline("Cy Young", "Gus Grissom")
    declined, coauthors = (library.match_people(attendees=t) for t in (two, names("Eve Adams", "Flo Rida")))
    assert declined.rows.is_empty()
    assert declined.short["advice"].to_list() == coauthors.short["advice"].to_list()


def test_newcomers_meet_each_other_and_known_people_and_are_not_stored(library, write):
    attendees = write(
        "attendees.csv",
        "Conference list\n\nName;Abstract\nNia One;Coral reef bleaching\nNed Two;Bleaching of a coral reef\n"
        "Noa Three;Edge bundling in graph layout\nGRISSOM, Gus;\ncy young;\nNat Four;Transfer functions for volumes\n",
    )
    before = library._view().head
    result = library.match_people(attendees=attendees)
    expected = [("Nia One", "Ned Two"), ("Noa Three", "Gus Grissom"), ("Nat Four", "Cy Young")]
    assert pairs(result) == set(map(frozenset, expected))
    assert "coral" in result.rows.filter(pl.col("first_id").is_null())["reason"].item()
    assert library._view().head == before


def test_abstracts_count_in_a_database_without_any_text(community):
    community.import_files(pl.DataFrame({"source": ["1", "2"], "target": ["2", "3"]}))
    texts = ["coral reef", "graph layout", "reef coral fish", "layout of a graph"]
    result = community.match_people(attendees=names("Al One", "Bo Two", "Cy Three", "Di Four", abstract=texts))
    assert pairs(result) == {frozenset({"Al One", "Cy Three"}), frozenset({"Bo Two", "Di Four"})}


def test_saved_rounds_with_newcomers_are_not_repeated_and_can_be_undone(library, cli, write):
    text = "name,abstract\nNia One,coral\nNed Two,coral\nCy Young,\nGus Grissom,\n"
    command = ("match", "people", "--attendees", write("a.csv", text), "--format", "csv")
    runs = [cli(*command, "--save", name) for name in ("Monday", "Tuesday", "Friday")]
    assert len({frozenset((row["first"], row["second"])) for run in runs for row in run.rows}) == 6
    assert [row["pairs"] for row in cli("match", "rounds", "--format", "csv").rows] == ["2"] * 3
    assert cli(*command).rows == []
    assert "already saved" in cli(*command, "--save", "Monday").err
    assert cli("sources", "--drop", "round Friday").code == 0
    assert len(cli(*command).rows) == 2


def test_a_round_of_known_people_needs_no_refit_and_outlasts_an_import(library):
    first, settled = library.match_people(2), library._view().head.settled
    library.save_round("spring", first)
    assert library._view().head.settled == settled
    library.import_files(names("Hal Nine"))
    assert not pairs(library.match_people(8)) & (pairs(first) | set(map(frozenset, COAUTHORS)))
    library.drop_source("round spring")
    assert library.rounds().is_empty()


def test_a_name_that_fits_several_has_the_bars_of_them_all(library):
    library.record_contact("Wei Chen 0002", "Cy Young")
    result = library.match_people(attendees=names("Wei Chen", "Cy Young"))
    assert result.rows.is_empty()
    assert "Wei Chen" in result.notes[0]
    by_id = names("Wei Chen", "Cy Young", id=["wei-chen-0001", None])
    assert pairs(library.match_people(attendees=by_id)) == {frozenset({"Wei Chen 0001", "Cy Young"})}
    by_place = names("Wei Chen", "Di Prince", institution=["Fermat Univ.", None])
    assert pairs(library.match_people(attendees=by_place)) == {frozenset({"Wei Chen 0001", "Di Prince"})}


def test_repeats_count_once_and_namesakes_with_their_own_ids_twice(library):
    result = library.match_people(5, attendees=names("Cy Young", "Young, Cy", "C. Young", "Gus Grissom"))
    assert result.rows.height == 1
    result = library.match_people(5, attendees=names("Jo Ames", "Jo Ames", "Gus Grissom", id=[1, 2, 3]))
    assert result.rows.height == 3


def test_a_ticket_number_is_not_taken_for_the_id_of_another(library):
    library.import_files(names("Hal Nine", id=["7"]))
    assert pairs(library.match_people(attendees=names("Cy Young", "Gus Grissom", id=[7, 8]))) == {
        frozenset({"Cy Young", "Gus Grissom"})
    }


def test_a_table_of_ids_alone_is_enough(community):
    community.import_files(pl.DataFrame({"source": [1, 2, 3], "target": [2, 3, 4]}))
    assert pairs(community.match_people(attendees=pl.DataFrame({"id": [1, 2, 3]}))) == {frozenset("13")}


def test_two_spellings_that_may_be_one_person_are_not_introduced(community):
    community.import_files(pl.DataFrame({"title": ["Reefs", "Coral reefs"], "authors": ["Alex Ames", "Alexa Ames"]}))
    assert community.match_people().short.height == 2


def test_a_listed_person_who_opted_out_is_reported_and_not_paired(library):
    library.opt_out("Cy Young")
    library.opt_out("Wei Chen 0001")
    result = library.match_people(3, attendees=names("Cy Young", "Wei Chen", "Gus Grissom", "Di Prince"))
    assert pairs(result) == {frozenset({"Gus Grissom", "Di Prince"})}
    assert all("opted out" in advice for advice in result.short["advice"][:2])


def test_other_institutions_covers_newcomers(library):
    attendees = names("Ada Lovelace", "Eve Adams", "Nia One", institution=[None, None, "Dept. of Art, Turing Univ."])
    assert library.match_people(2, attendees=attendees).rows.height == 3
    assert library.match_people(2, attendees=attendees, other_institutions=True).rows.is_empty()


def test_mentors_keep_to_their_capacities(library):
    mentees = names("Nia One", "Ned Two", "Noa Three", "Bo Müller", abstract=["volume rendering"] * 4)
    mentors = names("Ada Lovelace", "Gus Grissom", capacity=[1, None])
    rows = library.match_people(mentors=mentors, mentees=mentees).rows
    assert dict(rows["first"].value_counts().iter_rows()) == {"Ada Lovelace": 1, "Gus Grissom": 3}
    assert rows.filter(second="Bo Müller")["first"].item() == "Gus Grissom"
    short = library.match_people(mentors=mentors, mentees=mentees, per_mentor=2).short
    assert "--per-mentor" in short["advice"].item()


def test_a_workbook_has_every_part_and_no_formula(library, cli, write, tmp_path):
    attendees = write("a.csv", 'name,abstract\n"=SUM(A1)",graph\n{=A2},graph\nCy Young,\n')
    command = ("match", "people", "--attendees", attendees, "-o", target := tmp_path / "pairs.xlsx")
    assert cli(*command).code == 0
    workbook = fastexcel.read_excel(target)
    assert workbook.sheet_names == ["Matches", "Short", "Notes"]
    assert set(workbook.load_sheet(0).to_polars()["first", "second"].row(0)) == {"=SUM(A1)", "{=A2}"}
    assert "--overwrite" in cli(*command).err
    assert pl.read_csv(io.BytesIO(library.match_people(attendees=attendees).to_csv()))["first"][0] == "'=SUM(A1)"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"per_person": 0}, "from 1 to 100"),
        ({"mentors": names("Cy Young")}, "both a table of mentors and one of mentees"),
        ({"mentors": names("Cy Young"), "mentees": names("Young, Cy")}, "both the mentors and the mentees"),
        ({"attendees": pl.DataFrame({"colour": ["red"]})}, "header row with `name`"),
        ({"attendees": names("Cy Young", capacity=["lots"])}, "line 1: `capacity` is not a whole number"),
        ({"attendees": names("Cy Young", None, abstract=["a", "b"])}, "line 2: `name` is empty"),
        ({"attendees": "missing.csv"}, "cannot be read"),
        ({"members_only": True}, "Nobody is marked as a member"),
    ],
)
def test_mistakes_are_named(library, arguments, message):
    with pytest.raises(InputError, match=message):
        library.match_people(**arguments)


def test_a_budget_of_questions_does_not_limit_pairs(library):
    library.set_preferences("Cy Young", capacity=0)
    assert pairs(library.match_people(attendees=names("Cy Young", "Di Prince"))) == {
        frozenset(["Cy Young", "Di Prince"])
    }


def test_a_rank_is_not_a_subject(library):
    attendees = names("Nia One", "Ned Two", "Noa Three", title=["Prof. Dr.", "PhD Student", "Graph layout"])
    assert library.match_people(attendees=attendees).notes[-1].endswith("nothing to go on: Nia One; Ned Two.")


def test_a_pandas_frame_serves_as_a_table(library):
    pandas = pytest.importorskip("pandas")
    assert library.match_people(attendees=pandas.DataFrame({"name": ["Cy Young", "Di Prince"]})).rows.height == 1
