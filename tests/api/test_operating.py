"""The operator's jobs. Each test starts worker processes, so each covers a whole journey."""

import io

import polars as pl

PAPERS = "title,authors,year\n<b>Looms</b>,Ada Byron;=Bo Chen,2020\nEngines,A. Byron;Cy Young,2021\n,Nobody Else,2021\n"


def rows(job, table):
    assert job["state"] == "done", job["error"]
    return job["tables"][table]["rows"]


def test_preview_import_merge_and_query(site, serve):
    operator = site.operator
    upload = operator.upload("../folder/papers.csv", PAPERS)
    preview = operator.job("/imports", {"upload": upload, "dry_run": True})
    assert rows(preview, "files") == [{"file": "papers.csv", "kind": "papers", "records": 2, "left_out": 1}]
    assert {"kind": "papers", "added": 2, "joined": 0} in rows(preview, "forecast")
    assert operator("GET", "/researchers/ada-byron").status_code == 404

    assert rows(operator.job("/imports", {"upload": upload}), "changes")[0]["written"] == 2
    assert operator.get("/researchers/ada-byron")["papers"][0]["title"] == "<b>Looms</b>"
    assert rows(operator.job("/imports", {"upload": upload}), "changes") == []
    failed = operator.job("/imports", {"upload": operator.upload("notes.txt", "Not a table.")})
    assert (failed["state"], "notes.txt" in failed["error"]) == ("failed", True)

    pairs = [{pair["first_id"], pair["second_id"]} for pair in operator.get("/duplicates")["duplicates"]]
    assert {"ada-byron", "a-byron"} in pairs
    assert rows(operator.job("/merges", {"first": "ada-byron", "second": "a-byron"}), "people")[0]["papers"] == 2
    assert operator.get("/researchers/a-byron")["paper_count"] == 2

    query = {
        "query": "MATCH (a:Researcher {id: $id})-[r:AUTHORED]->(p) RETURN a, r, p",
        "parameters": {"id": "ada-byron"},
    }
    assert operator("POST", "/cypher", query).status_code == 403
    assert operator.ok("POST", "/cypher", {"query": "reciprocal-pairs"})["rows"]
    site.app.extensions["reciproca"].allow_cypher = True
    drawn = operator.ok("POST", "/cypher", query)
    assert {node["caption"] for node in drawn["nodes"]} == {"Ada Byron", "<b>Looms</b>", "Engines"}
    assert [(tie["source"], tie["type"]) for tie in drawn["relationships"]] == [
        ("Researcher:ada-byron", "AUTHORED")
    ] * 2
    assert operator("POST", "/cypher", {"query": "MATCH (n) DETACH DELETE n"}).status_code == 422
    assert 'reciproca_requests_total{route="cypher",status="403"} 1.0' in operator("GET", "/metrics").text


def test_match_download_save_and_evaluate(site):
    operator = site.operator

    def pairs(job):
        return {frozenset((row["first_id"], row["second_id"])) for row in rows(job, "rows")}

    first = operator.job("/matchings/people", {})
    assert len(pairs(first)) == 30
    for style, read in (("csv", pl.read_csv), ("xlsx", pl.read_excel)):
        file = operator("GET", f"/jobs/{first['id']}/download?format={style}")
        assert read(io.BytesIO(file.data))["first"].to_list() == [row["first"] for row in rows(first, "rows")]
    assert operator.job("/rounds", {"name": "May", "job": first["id"]})["state"] == "done"
    assert operator("POST", "/rounds", {"name": "May", "job": first["id"]}).status_code == 422
    assert not pairs(first) & pairs(operator.job("/matchings/people", {}))

    submissions = operator.upload("submissions.csv", "id,title\n=1+1,Glacier and drought\n")
    reviews = operator.job("/matchings/papers", {"submissions": submissions, "per_paper": 2})
    assert [row["paper_id"] for row in rows(reviews, "rows")] == ["=1+1"] * 2
    assert "\n'=1+1," in operator("GET", f"/jobs/{reviews['id']}/download").text

    for of, model in (("peers", "popularity"), ("experts", "prolific")):
        evaluation = operator.job(f"/evaluations/{of}", {"models": [model], "splits": 1})
        assert model in {row["model"] for row in rows(evaluation, "metrics")}
