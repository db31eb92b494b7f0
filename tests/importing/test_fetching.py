"""`fetch openalex`, against a local stand-in for the API."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from reciproca.loaders import openalex_api

KEY = "key-for-tests"
ROR = "02y3ad647"
WORKS = [
    {"id": f"https://openalex.org/W{n}", "title": f"Work {n}", "authorships": [{"raw_author_name": "Ann Wu"}]}
    for n in range(250)
]
NAMED = {
    "/institutions": {"I1": "Example University", "I2": "Example University Hospital"},
    "/topics": {"T1": "Steam Engines"},
}


def answer(path, query):
    if query.get("api_key") != KEY:
        return 401, {}, {"error": "Invalid API key"}
    if path == "/works":
        start = int(query["cursor"].replace("*", "0"))
        results = WORKS[start : start + min(100, int(query["per_page"]))]
        meta = {"count": len(WORKS), "next_cursor": str(start + len(results)) if results else None}
        return 200, {}, {"meta": meta, "results": results}
    if path in NAMED:
        fitting = ((key, name) for key, name in NAMED[path].items() if query["search"].lower() in name.lower())
        return 200, {}, {"results": [{"id": f"https://openalex.org/{k}", "display_name": n} for k, n in fitting]}
    if path == f"/institutions/https://ror.org/{ROR}":
        return 200, {}, {"id": "https://openalex.org/I1"}
    return 404, {}, {}


@pytest.fixture
def api(monkeypatch, tmp_path):
    """`faults` maps the number of a request to what it gets instead of its answer."""
    state = SimpleNamespace(queries=[], faults={}, waits=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            state.queries.append(query := dict(parse_qsl(address.query)))
            status, headers, body = state.faults.get(len(state.queries)) or answer(address.path, query)
            if status is None:
                return
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("OPENALEX_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OPENALEX_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(openalex_api, "time", SimpleNamespace(sleep=state.waits.append, monotonic=lambda: 0))
        monkeypatch.chdir(tmp_path)
        yield state
        server.shutdown()


def fetch(cli, *options):
    return cli("fetch", "openalex", *(options or ("--topic", "T1")))


def test_every_page_is_fetched_and_imported(cli, api, tmp_path):
    assert fetch(cli).code == 0
    assert cli("stats", "--format", "json").json["papers"] == 250
    assert [query["cursor"] for query in api.queries] == ["*", "100", "200", "250"]
    assert api.waits == [openalex_api.SECONDS_PER_REQUEST] * 3
    (download,) = tmp_path.glob("*.jsonl*")
    assert KEY not in download.read_text()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--institution", f"https://ror.org/{ROR}"], "authorships.institutions.lineage:I1"),
        (["--institution", "example university", "--institution", "i9"], "authorships.institutions.lineage:I1|I9"),
        (["--author", "0000000218250097"], "authorships.author.orcid:https://orcid.org/0000-0002-1825-0097"),
        (["--topic", "steam", "--since", "2020"], "topics.id:T1,from_publication_date:2020-01-01"),
    ],
)
def test_what_is_asked_for(cli, api, db, options, expected):
    assert fetch(cli, *options, "--no-import").code == 0
    assert (api.queries[-1]["filter"], db.exists()) == (expected, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--since", "2020"], "Say whose works"),
        (["--institution", "Example"], "I2  Example University Hospital"),
        (["--institution", "Nowhere"], "None of OpenAlex's institutions"),
        (["--institution", "0abcdef12"], "no institution with the ROR"),
        (["--author", "Ann Wu"], "not an ORCID"),
        (["--topic", "T1", "--max-works", "249"], "250 works match"),
        (["--topic", "T1", "--out", "missing/works.jsonl"], "cannot be written"),
    ],
)
def test_mistakes_get_a_message_and_leave_nothing(cli, api, tmp_path, options, message):
    run = fetch(cli, *options)
    assert (run.code, list(tmp_path.iterdir())) == (2, [])
    assert message in run.err


def test_a_wrong_key_is_not_tried_again(cli, api, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "wrong")
    assert "OPENALEX_API_KEY" in fetch(cli).err
    assert len(api.queries) == 1


def test_passing_trouble_is_waited_out(cli, api):
    troubles = [(500, {}, {}), (429, {"Retry-After": "7"}, {}), (None, {}, {}), (200, {}, b'{"meta'), (403, {}, {})]
    api.faults = dict(enumerate(troubles, start=2))
    assert "250 records" in fetch(cli).err
    assert [wait for wait in api.waits if wait >= 1] == [1, 7, 4, 8, 16]


@pytest.mark.parametrize(
    ("fault", "tries", "message"),
    [
        ((429, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "7260"}, {}), 1, "spent for another 2 h 1 min"),
        ((None, {}, {}), 6, "ConnectionError"),
        ((400, {}, {"message": f"Bad cursor for {KEY}"}), 1, "To start afresh"),
    ],
)
def test_a_stopped_fetch_resumes(cli, api, db, tmp_path, fault, tries, message):
    api.faults = dict.fromkeys(range(3, 3 + tries), fault)
    run = fetch(cli)
    assert (run.code, len(api.queries), db.exists()) == (2, 2 + tries, False)
    assert message in run.err
    assert KEY not in run.err
    (unfinished,) = tmp_path.glob(".*.part")
    unfinished.write_bytes(unfinished.read_bytes() + b'{"half a page')
    assert "250 records" in fetch(cli).err
    assert [query["cursor"] for query in api.queries[2 + tries :]] == ["200", "250"]
