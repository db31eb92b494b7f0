"""What `import` promises whatever the format."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from datetime import UTC, date, datetime

import polars as pl
import pytest
import xlsxwriter

CONTACTS = "source,target,time\nAda,Alan,2024-01-31\nAlan,Ada,2024-02-01\nAda,Grace,2024-02-02\n"
PAPERS = "id,title,authors,year\n1,On engines,Ada;Alan,2020\n2,An unsigned note,,2021\n"


def stats(cli, *names):
    counts = cli("stats", "--format", "json").json
    return tuple(counts[name] for name in names)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:bz2") as archive:
        member = tarfile.TarInfo("network/out.network")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def test_every_own_table_goes_in(cli, write):
    tables = [
        CONTACTS,
        PAPERS,
        "name,institution\nAda,University of London\n",
        "holder,level\nAda,national\n",
        "venue,quartile\nMind,Q1\n",
        "first,second\nAlan,Grace\n",
    ]
    assert cli("import", *(write(f"{n}.csv", text) for n, text in enumerate(tables))).code == 0
    counted = ("researchers", "contacts", "papers", "authorships", "grants", "conflicts", "institutions")
    assert stats(cli, *counted) == (3, 3, 2, 2, 1, 1, 1)


def test_importing_again_changes_nothing_even_with_repeated_rows(cli, write):
    file = write("log.csv", CONTACTS + "Ada,Grace,2024-02-02\n")
    cli("import", file)
    assert "Nothing changed" in cli("import", file).err
    cli("import", write("copy.csv", file.read_text()))
    assert stats(cli, "contacts") == (4,)


def test_a_failed_import_leaves_nothing_behind(cli, write, db):
    good, bad = write("good.csv", CONTACTS), write("bad.csv", "source,time\nAda,2024\n")
    run = cli("import", good, bad)
    assert run.code == 2
    assert "bad.csv" in run.err
    assert "`target`" in run.err
    assert not db.exists()
    cli("import", write("papers.csv", PAPERS))
    assert cli("import", good, bad).code == 2
    assert stats(cli, "contacts", "papers") == (0, 2)


def test_unusable_rows_are_summarised_and_the_rest_goes_in(cli, write):
    run = cli("import", write("log.csv", CONTACTS + "Ada,,2024-03-01\nAda,Alan,soon\nAda,Ada,2024-03-02\n"))
    assert run.code == 0
    for summary in ("`target` is empty (line 5)", "number of seconds (line 6)", "themselves (line 7)"):
        assert summary in run.err
    assert stats(cli, "contacts") == (3,)


def test_other_headers_and_the_file_of_rejected_rows(cli, write, tmp_path):
    log = write("log.csv", "Von;An\nAda;Alan\nAda;\n")
    cli("import", log, "--column", "source=Von", "--column", "target=An", "--rejected", tmp_path / "rejected.csv")
    assert stats(cli, "contacts") == (1,)
    assert "log.csv,3,`target` is empty,Ada |" in (tmp_path / "rejected.csv").read_text()


def test_a_dry_run_stores_nothing(cli, write, db):
    assert "3 records (contacts)" in cli("import", write("log.csv", CONTACTS), "--dry-run").err
    assert not db.exists()


def test_a_source_can_be_replaced_and_dropped(cli, write):
    cli("import", write("log.csv", CONTACTS), write("papers.csv", PAPERS))
    cli("import", write("log.csv", "source,target\nAda,Alan\n"), "--replace")
    assert stats(cli, "contacts", "papers") == (1, 2)
    cli("sources", "--drop", "log.csv")
    assert stats(cli, "contacts", "papers") == (0, 2)


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, tarred, lambda data: zipped({"a/edges": data})]
)
def test_compression_is_told_by_content(read, pack):
    assert read(pack(b"1 2\n2 3\n")).values("contacts", "sender", "recipient") == [("1", "2"), ("2", "3")]


def test_a_folder_names_what_it_leaves_out(cli, write, tmp_path):
    write("in/deep/log.csv", CONTACTS)
    write("in/notes.txt", "The name of each source is in its title.\n")
    write("in/letter.docx", zipped({"[Content_Types].xml": "", "word/document.xml": ""}))
    write("in/.hidden.csv", PAPERS)
    run = cli("import", tmp_path / "in")
    assert run.err.count("not a known format") == 2
    assert stats(cli, "contacts", "papers") == (3, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"source,target\n", "no records"),
        (bytes(range(256)), "not recognised"),
        (gzip.compress(CONTACTS.encode())[:-12], "cannot be read"),
        (zipped({"log.csv": CONTACTS})[:-12], "cannot be read"),
        (zipped({"../log.csv": CONTACTS}), "outside the archive"),
        ("source,target\nZoë,Ada\n".encode("cp1252"), "--encoding"),
        (b'title,authors\n"Open,Ada\nShut,Alan\n', "line 2 opens a quotation mark"),
        (b"% bip unweighted\n1 1\n", "bipartite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message(cli, write, db, content, message):
    run = cli("import", write("input", content))
    assert (run.code, db.exists()) == (2, False)
    assert message in run.err


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"log.csv": data})])
def test_a_file_that_expands_without_end_is_refused(cli, write, pack):
    run = cli("import", write("input", pack(b"1 2\n" * 5_000_000)))
    assert run.code == 2
    assert "times its size" in run.err


def test_data_frames_are_tables(community):
    contacts = pl.DataFrame({"source": [1.0, 2.0, None], "target": [2, 1, 1], "time": [datetime(2024, 1, 31)] * 3})
    papers = pl.DataFrame({"title": ["On engines"], "authors": [["Ada", "Alan"]], "year": [date(2020, 5, 1)]})
    report = community.import_files(contacts, papers, source="frames")
    assert [file.records for file in report.files] == [2, 1]
    assert [community.stats()[name] for name in ("researchers", "contacts", "authorships")] == [4, 2, 2]


def test_a_frame_keeps_its_time_zone(read):
    time = pl.Series([datetime(2024, 1, 31, 12, tzinfo=UTC)]).dt.convert_time_zone("Asia/Tokyo")
    frame = pl.DataFrame({"source": ["a"], "target": ["b"], "time": time})
    assert read(frame).values("contacts", "time") == [datetime(2024, 1, 31, 12, tzinfo=UTC).timestamp()]


def test_every_sheet_of_a_workbook_is_read(cli, read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "office.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("About").write(0, 0, "Kept by the research office")
        staff, log = book.add_worksheet(), book.add_worksheet()
        staff.write(0, 0, "Staff list")
        for n, row in enumerate([["ID", "Name", "Scopus ID", "Member"], [12, "Ada", 57190394669, True], [13]]):
            staff.write_row(n + 2, 1, row)
        log.write_row(0, 0, ["From", "To", "Date"])
        log.write_row(1, 0, [12, 14, datetime(2024, 2, 1, 9, 30)])
    found = read(path)
    assert found.values("people", "person", "name", "scopus_id", "member") == [("12", "Ada", "57190394669", True)]
    assert found.values("contacts", "sender", "time") == [("12", datetime(2024, 2, 1, 9, 30, tzinfo=UTC).timestamp())]
    assert found.problems == {"`name` is empty": [5]}
    assert "'About' is not a known table" in cli("import", path).err


def test_error_cells_are_reported(cli, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "staff.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["name", "Ada"])
        sheet.write(0, 1, "department")
        sheet.write_formula(1, 1, "=#REF!", None, "#REF!")
    assert "sheet 1: errors such as #REF! were read as empty cells, in B2" in cli("import", path).err


def test_a_stray_cell_cannot_fill_the_memory(cli, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["name", "Ada"])
        sheet.write(99_999, 999, "x")
    assert "100,000 rows by 1,000 columns" in cli("import", path).err


def test_a_frame_replaces_only_frames_like_it(community):
    community.import_files(pl.DataFrame({"source": ["Ada"], "target": ["Alan"], "kind": ["decline"]}))
    community.import_files(pl.DataFrame({"name": ["Grace Hopper"]}), replace=True)
    assert community.stats()["declines"] == 1


def test_the_last_row_about_someone_has_the_last_word_in_a_later_import_too(community, write):
    for first in (1, 5):
        community.import_files(write("staff.csv", f"id,name,capacity\np1,Ada,{first}\np1,Ada,2\n"))
        assert community.preferences("p1")["capacity"] == 2


def test_the_record_is_private_in_a_folder_that_is_not(community, db, write):
    db.mkdir(mode=0o755)
    community.import_files(write("contacts.csv", CONTACTS))
    assert {file.stat().st_mode & 0o077 for file in db.glob("graph.*")} == {0}


def test_rejected_records_replace_only_an_earlier_list(cli, write, tmp_path):
    contacts, mine = write("contacts.csv", CONTACTS + "Ada,,2024-02-03\n"), write("mine.csv", "mine")
    assert (cli("import", contacts, "--rejected", mine).code, mine.read_text()) == (2, "mine")
    assert [cli("import", contacts, "--rejected", tmp_path / "left.csv").code for _ in range(2)] == [0, 0]
    assert (tmp_path / "left.csv").stat().st_mode & 0o077 == 0
