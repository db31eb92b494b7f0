"""A real `reciproca serve` on loopback, and a real Chromium."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from support import require

from reciproca import Community
from reciproca.loaders.generated import generated_community

PATIENCE_MS = 180_000  # a first fit compiles its kernels, perhaps on a busy machine
TOKEN = "the-operator-of-the-page-tests"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Site:
    """Opens pages, and notes whatever goes wrong in them."""

    markup = "<img src=x onerror=alert(1)><b>bold</b>"

    def __init__(self, browser, api, url):
        self.browser, self.api, self.url = browser, api, url
        self.faults, self.refusals = [], set()

    def allow_status(self, status):
        """Chromium logs every refused request as an error, so a test names those that it provokes."""
        self.refusals.add(f"the server responded with a status of {status}")

    def visit(self, address, **options):
        page = self.browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", self._logged)
        page.on("pageerror", self.faults.append)
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(f"{self.url}/") or self.faults.append(sent.url))
        page.goto(address)
        return page

    def as_operator(self, **options):
        return self.visit(f"{self.url}/#token={TOKEN}", **options)

    def as_member(self, who, **options):
        return self.visit(self.post("links", people=[who])["links"][0]["url"], **options)

    def get(self, path):
        return self.api.get(path, fail_on_status_code=True).json()

    def post(self, path, **body):
        return self.api.post(path, data=body, fail_on_status_code=True).json()

    def _logged(self, message):
        if message.type == "error" and not any(refusal in message.text for refusal in self.refusals):
            self.faults.append(f"{message.text} at {message.location['url']}")


def _unusual_records():
    """Markup in every kind of text, an id with a slash, and two pairs of likely duplicates."""
    markup = Site.markup
    people = {"id": "staff/7 #?", "name": f"Mallory {markup}", "institution": f"Lab {markup}", "interests": markup}
    papers = [
        (f"Quokkas {markup}", ["staff/7 #?", "Researcher 001"]),
        ("Marsh birds", ["Lane T. Example", "Researcher 020"]),
        ("Marsh reeds", ["L. Example", "Researcher 021"]),
        ("Dune grass", ["Robin Q. Sample", "Researcher 022"]),
        ("Dune beetles", ["R. Sample", "Researcher 023"]),
    ]
    rows = [(title, ";".join(authors).replace(people["id"], people["name"]), 2025, markup) for title, authors in papers]
    return pl.DataFrame([people]), pl.DataFrame(rows, ["title", "authors", "year", "venue"], orient="row")


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The address of the service. Tests share it, so each one writes as different people."""
    require(shutil.which("chromium"), "chromium on PATH")
    folder = tmp_path_factory.mktemp("page")
    with Community(folder / "db") as community:
        community.import_files(*generated_community(80).values(), *_unusual_records(), source="example")
    command = [Path(sys.executable).with_name("reciproca"), "serve", "--db", folder / "db", "--port", "0"]
    environment = {**os.environ, "RECIPROCA_TOKEN": TOKEN, "RECIPROCA_URL": "", "XDG_CACHE_HOME": str(folder)}
    with subprocess.Popen([*command, "--allow-cypher"], env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                said += (line := server.stderr.readline())
                assert line, said
            threading.Thread(target=_relay, args=[server.stderr], daemon=True).start()
            yield address[0]
        finally:
            server.terminate()


def _relay(log):
    """So that a failing test shows what the server said."""
    for line in log:
        print(line, end="", file=sys.stderr)


@pytest.fixture(scope="module")  # not longer, since Playwright keeps an event loop running in this thread
def chromium(served):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        headers = {"Authorization": f"Bearer {TOKEN}"}
        yield browser, playwright.request.new_context(base_url=f"{served}/api/", extra_http_headers=headers)
        browser.close()


@pytest.fixture
def site(chromium, served):
    """A test fails on any console error, script error, alert or request to another host."""
    site = Site(*chromium, served)
    yield site
    for context in site.browser.contexts:
        context.close()
    assert site.faults == []
