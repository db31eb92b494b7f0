"""The operator's questions about the whole community: Cypher and evaluations."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field, JsonValue
from werkzeug.exceptions import Forbidden

from reciproca.api.access import Role
from reciproca.api.jobs import Outcome
from reciproca.api.routes.jobs import JobSummary, started
from reciproca.api.routes.researchers import Length, PeerModel
from reciproca.api.routing import Given, Name, Routes, Shown
from reciproca.api.service import community, service

routes = Routes("Exploring")


class Recipe(Shown):
    name: str
    parameters: list[str]
    description: str
    query: str


class Cookbook(Shown):
    queries: list[Recipe]


class Query(Given):
    query: str = Field(min_length=1, max_length=100_000)
    """A name from the cookbook or, with --allow-cypher, any statement that only reads."""
    parameters: dict[Name, JsonValue] = Field(default_factory=dict)
    max_rows: int = Field(1000, ge=1, le=10_000)


class Node(Shown):
    id: str
    label: str
    """Researcher, Paper, and so on."""
    caption: str
    properties: dict[str, Any]


class Relationship(Shown):
    """Its ends are in the order of the result, which need not be its direction."""

    source: str
    target: str
    type: str


class Result(Shown):
    columns: list[str]
    rows: list[dict[str, Any]]
    """A node has `_label`, a relationship has `_type`, and a path is a list of both."""
    truncated: bool
    nodes: list[Node]
    relationships: list[Relationship]
    """Those of paths, and those returned between their two nodes, as in RETURN a, r, b."""


class PeerEvaluation(Given):
    models: list[PeerModel] | None = None
    """By default, all."""
    ks: list[Length] = Field([5, 10, 20], min_length=1, max_length=10)
    splits: int = Field(3, ge=1, le=9)
    variants: bool = False
    """Also each model without each of its parts, which takes much longer."""


class ExpertEvaluation(Given):
    models: list[Name] = Field(default_factory=list, max_length=20)
    splits: int = Field(4, ge=1, le=9)
    site: Name | None = None


@routes.on("GET", "/cookbook", Role.OPERATOR)
def cookbook() -> Cookbook:
    """The queries that run by name."""
    return Cookbook.model_validate({"queries": community().cookbook().to_dicts()})


@routes.on("POST", "/cypher", Role.OPERATOR)
def cypher(body: Query) -> Result:
    """Run a named query or, with --allow-cypher, your own. It has 30 seconds."""
    if not service().allow_cypher and body.query.strip() not in community().cookbook()["name"]:
        raise Forbidden("Only the cookbook's queries may be run, by name. For others, serve with --allow-cypher.")
    result = community().aside("cypher", **body.model_dump())
    nodes: dict[str, Node] = {}
    ties: dict[tuple[str, ...], Relationship] = {}
    for record in result.records:
        parts = list(_graph_parts(list(record.values())))
        nodes |= {part.id: part for part in parts if isinstance(part, Node)}
        for source, kind, target in zip(parts, parts[1:], parts[2:], strict=False):
            if isinstance(source, Node) and isinstance(kind, str) and isinstance(target, Node):
                ties[kind, *sorted([source.id, target.id])] = Relationship(
                    source=source.id, target=target.id, type=kind
                )
    drawn = {"nodes": list(nodes.values()), "relationships": list(ties.values())}
    return Result.model_validate(
        {"columns": result.columns, "rows": result.records, "truncated": result.truncated, **drawn}
    )


@routes.on("POST", "/evaluations/peers", Role.OPERATOR, 202)
def evaluate_peers(body: PeerEvaluation) -> JobSummary:
    """Test the peer models on time splits.

    The job's table: metrics (model, variant, group, k, metric, value, low, high, people).
    """
    return _evaluation("peers", body)


@routes.on("POST", "/evaluations/experts", Role.OPERATOR, 202)
def evaluate_experts(body: ExpertEvaluation) -> JobSummary:
    """Test the expert models on time splits.

    The job's table: metrics (model, among, metric, value, low, high, questions).
    """
    return _evaluation("experts", body)


def _evaluation(of: str, request: Given) -> JobSummary:
    run, given = community().in_background, request.model_dump()
    return started(
        f"evaluate-{of}", request, lambda job: Outcome({"metrics": run(job.report, f"evaluate_{of}", **given)})
    )


def _graph_parts(value: Any) -> Iterator[Node | str]:
    """The nodes, and the types of the relationships, in the order they come."""
    if isinstance(value, list):
        for item in value:
            yield from _graph_parts(item)
    elif isinstance(value, dict) and "_label" in value:
        label, properties = str(value["_label"]), {key: item for key, item in value.items() if key != "_label"}
        key = properties.get("id") or properties.get("name") or properties
        caption = properties.get("name") or properties.get("title") or properties.get("id") or label
        yield Node(id=f"{label}:{key}", label=label, caption=str(caption), properties=properties)
    elif isinstance(value, dict) and "_type" in value:
        yield str(value["_type"])
