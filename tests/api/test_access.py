"""Who gets in, and what is refused at the door."""

import io
import re

import pytest

from reciproca import InputError
from reciproca.api import create_app
from reciproca.api.limits import LARGEST_BODY, MOST_WAITING, Rate, Rates

ME, OTHER = "researcher-001", "researcher-002"
OWN = f"/researchers/{ME}"

PUBLIC, MEMBERS, ONESELF, OPERATOR = "public", "members", "oneself", "operator"

# Every route: who may call it, and a request that it accepts as well formed.
ROUTES = {
    "GET /health": (PUBLIC, {}),
    "GET /openapi.json": (PUBLIC, {}),
    "GET /docs": (PUBLIC, {}),
    "GET /docs/<name>": (PUBLIC, {"name": "start.js"}),
    "GET /docs/swagger/<name>": (PUBLIC, {"name": "css/swagger-ui.css"}),
    "POST /session": (PUBLIC, {"json": {"token": "the-operator-of-these-tests"}}),
    "GET /session": (MEMBERS, {}),
    "DELETE /session": (MEMBERS, {}),
    "GET /researchers": (MEMBERS, {}),
    "GET /researchers/<id>": (MEMBERS, {}),
    "GET /researchers/<id>/neighbourhood": (MEMBERS, {}),
    "POST /peers": (MEMBERS, {"json": {"text": "glacier"}}),
    "POST /experts": (MEMBERS, {"json": {"title": "qubit"}}),
    "GET /researchers/<id>/peers": (ONESELF, {}),
    "GET /researchers/<id>/explanation": (ONESELF, {"query_string": {"peer": OTHER}}),
    "GET /researchers/<id>/path": (ONESELF, {"query_string": {"to": OTHER}}),
    "GET /researchers/<id>/inbox": (ONESELF, {}),
    "POST /researchers/<id>/contacts": (ONESELF, {"json": {"peer": OTHER}}),
    "GET /researchers/<id>/settings": (ONESELF, {}),
    "PATCH /researchers/<id>/settings": (ONESELF, {"json": {"capacity": 3}}),
    "PUT /questions/<id>": (OPERATOR, {"json": {"title": "qubit"}}),
    "GET /questions/<id>/experts": (OPERATOR, {}),
    "POST /questions/<id>/invitations": (OPERATOR, {"json": {"experts": ["Researcher 002"]}}),
    "POST /questions/<id>/reactions": (OPERATOR, {"json": {"user": "Researcher 002", "kind": "view"}}),
    "PUT /answers/<id>": (OPERATOR, {"json": {"question": ME, "answerer": "Researcher 002"}}),
    "GET /links": (OPERATOR, {}),
    "POST /links": (OPERATOR, {"json": {"people": ["researcher-009"]}}),
    "DELETE /links/<id>": (OPERATOR, {"id": "researcher-009"}),
    "GET /stats": (OPERATOR, {}),
    "GET /metrics": (OPERATOR, {}),
    "GET /cookbook": (OPERATOR, {}),
    "GET /rounds": (OPERATOR, {}),
    "GET /jobs": (OPERATOR, {}),
    "POST /uploads": (OPERATOR, {"status": 422}),
    "GET /duplicates": (OPERATOR, {"query_string": {"limit": 0}, "status": 422}),
    "POST /cypher": (OPERATOR, {"json": {}, "status": 422}),
    "POST /imports": (OPERATOR, {"json": {"upload": "none"}, "status": 404}),
    "POST /merges": (OPERATOR, {"json": {"first": ME, "second": "nobody"}, "status": 404}),
    "POST /dismissals": (OPERATOR, {"json": {"first": ME, "second": "nobody"}, "status": 404}),
    "POST /evaluations/peers": (OPERATOR, {"json": {"splits": 0}, "status": 422}),
    "POST /evaluations/experts": (OPERATOR, {"json": {"splits": 0}, "status": 422}),
    "POST /matchings/people": (OPERATOR, {"json": {"attendees": "none"}, "status": 404}),
    "POST /matchings/papers": (OPERATOR, {"json": {"submissions": "none"}, "status": 404}),
    "POST /rounds": (OPERATOR, {"json": {"name": "May", "job": "none"}, "status": 404}),
    "GET /jobs/<id>": (OPERATOR, {"status": 404}),
    "GET /jobs/<id>/download": (OPERATOR, {"status": 404}),
    "POST /refits": (OPERATOR, {}),
}


def test_every_route_as_a_stranger_two_members_and_the_operator(site):
    declared = {
        f"{method} {rule.rule.removeprefix('/api').replace('<path:', '<')}"
        for rule in site.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert declared == {*ROUTES, "GET /", "GET /static/<name>"}
    callers = [
        (site.stranger, {PUBLIC}, 401),
        (site.member("researcher-003"), {PUBLIC, MEMBERS}, 403),
        (site.member(ME), {PUBLIC, MEMBERS, ONESELF}, 403),
        (site.operator, {PUBLIC, MEMBERS, ONESELF, OPERATOR}, None),
    ]
    for route, (audience, given) in ROUTES.items():
        method, rule = route.split()
        path = re.sub(r"<(\w+)>", lambda found, given=given: given.get(found[1], ME), rule)
        for client, allowed, refusal in callers:
            with client(method, path, given.get("json"), query_string=given.get("query_string")) as response:
                expected = [given["status"]] if "status" in given else [200, 202, 204]
                assert response.status_code in (expected if audience in allowed else [refusal]), (route, response.text)
                assert (response.mimetype == "application/problem+json") == (response.status_code >= 400)
                assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_a_session_cookie_needs_its_csrf_token_to_write(site):
    browser, token = site.app.test_client(), site.member(ME).token
    signed_in = browser.post("/api/session", json={"token": token})
    assert {"HttpOnly", "SameSite=Strict"} <= set(signed_in.headers["Set-Cookie"].split("; "))
    assert browser.get("/api/session").json["person"]["id"] == ME
    assert token not in signed_in.text

    theirs = site.member(OTHER).get("/session")["csrf_token"]
    for csrf, status in [("", 403), (theirs, 403), (signed_in.json["csrf_token"], 200)]:
        sent = browser.patch(f"/api{OWN}/settings", json={"capacity": 1}, headers={"X-CSRF-Token": csrf})
        assert sent.status_code == status
    browser.delete("/api/session", headers={"X-CSRF-Token": signed_in.json["csrf_token"]})
    assert browser.get("/api/session").status_code == 401


def test_a_form_cannot_sign_anyone_in(site):
    body = f'{{"token": "{site.operator.token}"}}'
    assert site.stranger("POST", "/session", data=body, content_type="text/plain").status_code == 415


def test_only_known_host_names_are_answered(serve, generated):
    browser = serve(url="https://peers.example.org").app.test_client()
    statuses = {"localhost:8000": 200, "[::1]:80": 200, "Peers.Example.org": 200, "other.example.org": 400, "[": 400}
    assert {host: browser.get("/api/health", headers={"Host": host}).status_code for host in statuses} == statuses
    assert "Secure" in browser.post("/api/session", json={"token": "the-operator-of-these-tests"}).headers["Set-Cookie"]


def test_links_are_stored_hashed_replaced_and_revoked(site, cli, db):
    first = site.member(ME)
    link = cli("links", "issue", "Researcher 001", "--url", "https://peers.example.org/").rows[0]["link"]
    assert link.startswith("https://peers.example.org/#token=")
    second = type(first)(site.app, link.partition("=")[2])
    assert (first("GET", OWN).status_code, second("GET", OWN).status_code) == (401, 200)
    assert not any(second.token.encode() in file.read_bytes() for file in db.rglob("*") if file.is_file())
    assert [row["id"] for row in cli("links", "list", "--format", "csv").rows] == [ME]

    assert cli("links", "revoke", ME).code == 0
    assert second("GET", OWN).status_code == 401
    assert site.operator.get("/links") == {"links": []}


def test_links_for_members_spare_those_who_have_one(cli, write):
    cli("import", write("staff.csv", "name,email,member\nAda Byron,ada@example.org,yes\nBo Chen,,yes\nCy Young,,no\n"))
    cli("links", "issue", "Bo Chen")
    assert [(row["name"], row["email"]) for row in cli("links", "issue", "--members").rows] == [
        ("Ada Byron", "ada@example.org")
    ]
    assert cli("links", "issue", "--members").rows == []


def test_two_servers_share_links_and_contacts(serve, small, address):
    one, two = serve(address), serve(address)
    here = one.member("cy")
    there = type(here)(two.app, here.token)
    assert here.act("cy", "send", "bo") == there.act("cy", "send", "bo")
    assert small.stats()["contacts"] == 8
    two.operator.ok("DELETE", "/links/cy")
    assert here("GET", "/session").status_code == 401


def test_requests_past_a_limit_are_refused(serve, generated):
    slow = Rate(0.001, 2)
    site = serve(rates=Rates(member=Rate(0.001, 8), member_writes=slow, stranger=slow))
    member, operator = site.member(ME), site.operator
    assert [member("PATCH", f"{OWN}/settings", {}).status_code for _ in range(3)] == [200, 200, 429]
    assert [member("GET", OWN).status_code for _ in range(6)] == [200] * 5 + [429]
    assert int(member("GET", OWN).headers["Retry-After"]) > 0
    assert [site.stranger("GET", OWN).status_code for _ in range(3)] == [401, 401, 429]
    assert site.member(OTHER)("GET", OWN).status_code == 200

    assert operator("GET", f"{OWN}/peers?k=101").status_code == 422
    assert operator("POST", "/peers", {"text": "a" * LARGEST_BODY}).status_code == 413
    assert operator("POST", "/peers", data="[" * 100_000, content_type="application/json").status_code == 400
    assert operator("POST", "/uploads", data={"files": (io.BytesIO(b"a" * 2 * LARGEST_BODY), "a")}).status_code == 201


def test_writes_that_wait_leave_room_for_readers(site):
    for _ in range(MOST_WAITING):
        site.app.extensions["reciproca"].waiting.acquire()
    assert site.operator("PATCH", f"{OWN}/settings", {}).status_code == 503
    assert site.operator("GET", f"{OWN}/peers").status_code == 200
    assert site.operator("POST", "/peers", {"text": "glacier"}).status_code == 200
    assert site.operator("POST", "/peers", {"text": "glacier", "model": "crbpr"}).status_code == 503
    assert site.stranger("POST", "/session", {"token": site.operator.token}).status_code == 200


def test_a_link_goes_with_whoever_leaves_the_staff_table(community, write):
    community.import_files(write("staff.csv", "id,name\ns1,Bo Li\ns2,Ada Byron\n"))
    (token,) = community.issue_links("s1")["token"]
    community.set_preferences("s1", capacity=2)
    community.import_files(write("staff.csv", "id,name\ns2,Ada Byron\ns3,Bo Li\n"), replace=True)
    assert (community.link_holder(token), community.stats()["researchers"]) == (None, 2)


def test_there_is_no_weak_token(site):
    for token in ("", "secret"):
        with pytest.raises(InputError, match="16 or more"):
            create_app(site.community, token)


def test_the_docs_page_loads_only_its_own_files(site):
    browser = site.app.test_client()
    addresses = re.findall(r'(?:src|href)="([^"]*)"', browser.get("/api/docs").text)
    assert len(addresses) == 4
    assert all(address.startswith("/api/") and browser.get(address).status_code == 200 for address in addresses)
