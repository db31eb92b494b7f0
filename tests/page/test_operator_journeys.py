import csv
import zipfile

from playwright.sync_api import expect

DROPPED = """([name, text]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], name));
    return transfer;
}"""


def open_screen(site, label):
    page = site.as_operator()
    page.get_by_role("navigation").get_by_role("link", name=label).click()
    return page


def press(within, label):
    within.get_by_role("button", name=label, exact=True).click()


def rows(page, table):
    return page.get_by_role("region", name=table, exact=True).locator("tbody tr")


def drop(page, name, text):
    transfer = page.evaluate_handle(DROPPED, [name, text])
    page.get_by_text("Drop files").dispatch_event("drop", {"dataTransfer": transfer})


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("link", name=label, exact=True).click()
    return started.value.path()


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_dropped_files_are_previewed_and_stored_only_when_agreed(site):
    page, before = open_screen(site, "Import"), site.get("stats")["counts"]["contacts"]
    drop(page, "notes.csv", "colour,size\nred,3\n")
    expect(page.get_by_role("alert")).to_contain_text("notes.csv")
    expect(page.get_by_label("Other headers")).to_be_visible()

    drop(page, "log.csv", f"source,target,time\nResearcher 030,Nova {site.markup},2026-01-02\nResearcher 031,,\n")
    expect(rows(page, "Files").get_by_role("cell")).to_have_text(["log.csv", "contacts", "1", "1"])
    expect(page.get_by_text("1 record left out")).to_contain_text("line 3")
    assert [row["line"] for row in read_csv(download(page, "Records left out"))] == ["3"]
    assert site.get("stats")["counts"]["contacts"] == before

    press(page, "Import 1 file")
    expect(page.get_by_text("Imported.")).to_be_visible()
    assert site.get("stats")["counts"]["contacts"] == before + 1
    page.get_by_label("Search people").fill("nova")
    expect(page.get_by_role("listbox")).to_contain_text(f"Nova {site.markup}")


def test_duplicates_are_merged_or_kept_apart(site):
    page, before = open_screen(site, "Duplicates"), site.get("stats")["counts"]["researchers"]
    pairs = page.get_by_role("list", name="Likely duplicates").get_by_role("listitem")
    same, different = pairs.filter(has_text="L. Example"), pairs.filter(has_text="R. Sample")
    press(same, "Merge")
    press(page.get_by_role("dialog"), "Merge")
    expect(same).to_contain_text("Merged")
    press(different, "Different people")
    expect(different).to_contain_text("Kept apart")
    assert site.get("stats")["counts"]["researchers"] == before - 1
    page.reload()
    expect(page.get_by_text("No likely duplicates")).to_be_visible()


def test_a_link_signs_a_member_in_until_it_is_revoked(site):
    site.allow_status(401)
    page = open_screen(site, "Members’ links")
    page.get_by_label("Person", exact=True).fill("Researcher 040")
    page.get_by_role("option").first.click()
    press(page, "Issue link")
    member = site.visit(page.get_by_role("textbox", name="Link for Researcher 040").input_value())
    expect(member.get_by_role("group", name="The neighbourhood of Researcher 040")).to_be_visible()
    member.goto(f"{site.url}/#/import")
    expect(member.get_by_text("There is no such page")).to_be_visible()

    holder = rows(page, "People with a link").filter(has_text="Researcher 040")
    press(holder, "Revoke")
    press(page.get_by_role("dialog"), "Revoke")
    expect(holder).to_have_count(0)
    member.goto(f"{site.url}/#/inbox")
    expect(member.get_by_role("alert")).to_contain_text("not valid any more")


def test_the_explorer_shows_a_table_and_a_graph_and_refuses_to_write(site):
    site.allow_status(422)
    page = open_screen(site, "Explorer")
    query = "MATCH (a:Researcher)-[w:AUTHORED]->(p:Paper) WHERE p.title STARTS WITH $start RETURN a, w, p, p.year"
    page.get_by_label("Cypher").fill(query)
    page.get_by_label("Start").fill("Quokkas")
    press(page, "Run")
    expect(rows(page, "Result")).to_have_count(2)
    expect(rows(page, "Result").first).to_contain_text(f"Quokkas {site.markup}")
    expect(rows(page, "Result").first.get_by_role("cell").last).to_have_text("2025")
    page.get_by_role("radio", name="Graph").check()
    graph = page.get_by_role("group", name="The result as a graph")
    expect(graph.locator("circle")).to_have_count(3)
    expect(graph.locator("line")).to_have_count(2)

    page.get_by_label("Query", exact=True).select_option("coauthors")
    page.get_by_label("Person", exact=True).fill("mallory")
    page.get_by_role("listbox").get_by_role("option").click()
    press(page, "Run")
    expect(rows(page, "Result")).to_contain_text(["Researcher 001"])

    page.get_by_label("Cypher").fill("MATCH (n) DETACH DELETE n")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("read")


def test_evaluations_are_charted_and_found_again_in_the_overview(site):
    page = open_screen(site, "Evaluation")
    for model in ("Learned", "CRBPR", "MSBPR", "CFBPR", "ROPR"):
        page.get_by_label(model).uncheck()
    page.get_by_label("Time splits").fill("1")
    press(page, "Run evaluation")
    page.get_by_label("Metric").select_option("rc_recall")
    figures = read_csv(download(page, "CSV"))
    charted = [row for row in figures if (row["metric"], row["group"], row["k"]) == ("rc_recall", "all", "10")]
    assert len(charted) == 3
    for row in charted:
        expect(page.get_by_role("img", name="Two-way recall at 10")).to_contain_text(
            f"{row['model']}{float(row['value']):.3f}"
        )

    page.get_by_role("radio", name="Experts").check()
    page.get_by_label("Time splits").fill("1")
    press(page, "Run evaluation")
    expect(page.get_by_role("img", name="MRR")).to_contain_text("router")
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="Evaluation of peers").click()
    expect(page.get_by_role("img", name="Success rate by list length").locator("polyline")).to_have_count(3)


def test_attendees_are_paired_and_a_saved_round_is_not_repeated(site, write):
    page = open_screen(site, "Matching")
    attendees = "name\n" + "".join(f"Researcher {number:03}\n" for number in range(50, 61))
    page.get_by_label("Attendees").set_input_files(write("attendees.csv", attendees))

    def matched():
        press(page, "Match")
        expect(page.get_by_role("heading", name="5 pairs, 1 short")).to_be_visible()
        return {frozenset([row["first"], row["second"]]) for row in read_csv(download(page, "CSV"))}

    first_round = matched()
    assert len(first_round) == rows(page, "Matches").count() == 5
    page.get_by_role("radio", name="Who is short").check()
    expect(rows(page, "Who is short")).to_contain_text(["Raise “Matches per person”"])
    press(page, "Save as a round")
    page.get_by_label("Name", exact=True).fill("Spring")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_text("Saved 5 pairs")).to_be_visible()
    assert not first_round & matched()


def test_reviewers_are_assigned_and_downloaded_as_a_workbook(site, write):
    page, topic = open_screen(site, "Matching"), site.get("researchers/researcher-002")["interests"]
    page.get_by_role("radio", name="Reviewers").check()
    submissions = write("submissions.csv", f"id,title\n1,{topic}\n2,{topic} {site.markup}\n")
    page.get_by_label("Submissions").set_input_files(submissions)
    page.get_by_label("Reviewers per paper").fill("2")
    press(page, "Match")
    expect(page.get_by_role("heading", name="4 reviews, none short")).to_be_visible()
    expect(rows(page, "Matches").filter(has_text=site.markup)).to_have_count(2)
    with zipfile.ZipFile(download(page, "Excel")) as workbook:
        assert "xl/workbook.xml" in workbook.namelist()
