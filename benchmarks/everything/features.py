"""Each feature, as each interface that offers it is asked for it. They run in this order."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

CYPHER = "MATCH (:Researcher)-[:AUTHORED]->(p:Paper) RETURN p.year, count(*) ORDER BY p.year"


@dataclass(frozen=True)
class Feature:
    name: str
    cli: list[Any] | None
    """Arguments."""
    python: tuple[str, list[Any], dict[str, Any]] | None
    """A method of `Community`, and its arguments."""
    http: tuple[str, str, dict[str, Any] | None] | None = None
    """Method, path and body. A path to a file is uploaded first."""
    is_repeated: bool = False


def call(method, *arguments, **keywords):
    return method, list(arguments), keywords


def features(given, scratch):
    person, peer, text, own = given.person, given.peer, given.text, f"/researchers/{quote(given.person)}"
    one_list = ["recommend", person], call("recommend", person), ("GET", f"{own}/peers", None)
    one_route = ["route", text], call("route", text), ("POST", "/experts", {"title": text})
    query = ["cypher", CYPHER], call("cypher", CYPHER), ("POST", "/cypher", {"query": CYPHER})
    (newcomer := scratch / "newcomer.csv").write_text("name,interests\nNew Comer,glaciers\n")
    return [
        Feature(
            "import",
            ["import", *given.files],
            call("import_files", *given.files),
            ("POST", "/imports", {"upload": given.files}),
        ),
        Feature("stats", ["stats"], call("stats"), ("GET", "/stats", None), is_repeated=True),
        Feature("fit, and top 10 for all", ["recommend", "--all", "--format", "csv"], call("recommend_all")),
        Feature("one list", *one_list, is_repeated=True),
        Feature(
            "list for a text",
            ["recommend", "--about", text],
            call("recommend_about", text),
            ("POST", "/peers", {"text": text}),
            is_repeated=True,
        ),
        Feature(
            "explain",
            ["recommend", person, "--why", peer],
            call("explain", person, peer),
            ("GET", f"{own}/explanation?peer={quote(peer)}", None),
            is_repeated=True,
        ),
        Feature(
            "find a person",
            ["people", "find", given.name],
            call("find_people", given.name),
            ("GET", f"/researchers?q={quote(given.name)}", None),
            is_repeated=True,
        ),
        Feature("profile", None, call("profile", person), ("GET", own, None), is_repeated=True),
        Feature("first route", *one_route),
        Feature("one route", *one_route, is_repeated=True),
        Feature(
            "route 1,000",
            ["route", "--questions", given.questions, "--format", "csv"],
            call("route_questions", given.questions),
        ),
        Feature("expertise", ["expertise", given.expert, "--on", text], call("expertise_on", given.expert, text)),
        Feature("duplicates", ["people", "duplicates"], call("duplicate_people"), ("GET", "/duplicates", None)),
        Feature("first Cypher", *query),
        Feature("Cypher", *query, is_repeated=True),
        Feature(
            "match 200 papers",
            ["match", "papers", given.submissions, "--format", "csv"],
            call("match_papers", given.submissions),
            ("POST", "/matchings/papers", {"submissions": [given.submissions]}),
        ),
        Feature(
            "match people",
            ["match", "people", "--format", "csv"],
            call("match_people"),
            ("POST", "/matchings/people", {}),
        ),
        Feature(
            "cfrpr for all",
            ["recommend", "--all", "--model", "cfrpr", "--format", "csv"],
            call("recommend_all", model="cfrpr"),
        ),
        Feature(
            "crbpr for all",
            ["recommend", "--all", "--model", "crbpr", "--format", "csv"],
            call("recommend_all", model="crbpr"),
        ),
        Feature(
            "evaluate peers",
            ["evaluate", "peers", "--model", "learned", "--splits", "1", "--quick"],
            call("evaluate_peers", ["learned"], splits=1, variants=False),
            ("POST", "/evaluations/peers", {"models": ["learned"], "splits": 1}),
        ),
        Feature(
            "evaluate experts",
            ["evaluate", "experts", "--model", "router", "--splits", "1"],
            call("evaluate_experts", ["router"], splits=1),
            ("POST", "/evaluations/experts", {"models": ["router"], "splits": 1}),
        ),
        Feature("export", ["export", scratch / "tables"], call("export", scratch / "tables")),
        Feature("copy", ["copy", scratch / "copy"], call("copy_to", scratch / "copy")),
        Feature(
            "contact",
            ["contact", person, peer],
            call("record_contact", person, peer),
            ("POST", f"{own}/contacts", {"peer": peer}),
        ),
        Feature("list after a contact", *one_list),
        Feature(
            "answer",
            None,
            call("add_answer", "benchmark", given.question, person, body=text),
            ("PUT", "/answers/benchmark", {"question": given.question, "answerer": person, "body": text}),
        ),
        Feature("route after an answer", None, *one_route[1:]),
        Feature(
            "import one person",
            ["import", newcomer],
            call("import_files", newcomer),
            ("POST", "/imports", {"upload": [newcomer]}),
        ),
        Feature("forget", ["people", "forget", peer, "--yes"], call("forget_person", peer)),
    ]
