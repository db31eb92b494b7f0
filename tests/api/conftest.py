import io
import shutil
import time
from contextlib import ExitStack

import pytest
from either_store import *  # noqa: F403

from reciproca import Community
from reciproca.api import create_app
from reciproca.community.served import ServedCommunity
from reciproca.loaders.generated import generated_community

TOKEN = "the-operator-of-these-tests"


class Client:
    """Calls /api with one token. `ok` insists on success, and gives the JSON."""

    def __init__(self, app, token):
        self.app, self.token = app, token

    def __call__(self, method, path, json=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.app.test_client().open(f"/api{path}", method=method, json=json, headers=headers, **options)

    def ok(self, method, path, json=None, **options):
        response = self(method, path, json, **options)
        assert response.status_code < 300, response.text
        return response.get_json(silent=True)

    def get(self, path, **query):
        return self.ok("GET", path, query_string=query)

    def peers(self, who, **query):
        return [row["peer_id"] for row in self.get(f"/researchers/{who}/peers", **query)["peers"]]

    def act(self, who, action, peer):
        return self.ok("POST", f"/researchers/{who}/contacts", {"peer": peer, "action": action})

    def upload(self, name, text):
        return self.ok("POST", "/uploads", data={"files": (io.BytesIO(text.encode()), name)})["id"]

    def job(self, path, json=None):
        """Start a job, and give it once it has finished."""
        started, deadline = self.ok("POST", path, json), time.monotonic() + 300
        while (job := self.get(f"/jobs/{started['id']}"))["state"] not in ("done", "failed"):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return job


class Site:
    def __init__(self, community, **options):
        self.community, self.app = community, create_app(community, TOKEN, **options)
        self.operator, self.stranger = Client(self.app, TOKEN), Client(self.app, None)

    def member(self, who):
        return Client(self.app, self.operator.ok("POST", "/links", {"people": [who]})["links"][0]["token"])


@pytest.fixture(scope="session")
def fitted_folder(tmp_path_factory):
    """A generated community of 60, researcher-001 and so on, with its models in the cache."""
    folder = tmp_path_factory.mktemp("api") / "db"
    with Community(folder) as community:
        community.import_files(*generated_community(60, 0).values(), source="generated")
    ServedCommunity(folder).close()
    return folder


@pytest.fixture
def serve(db):
    """serve(address, **options of create_app) gives a Site."""
    with ExitStack() as stack:
        yield lambda address=db, **options: Site(stack.enter_context(ServedCommunity(address)), **options)


@pytest.fixture
def generated(db, fitted_folder):
    return shutil.copytree(fitted_folder, db)


@pytest.fixture
def site(serve, generated):
    return serve()
