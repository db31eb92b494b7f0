"""`serve`, and `links`."""

import faulthandler
import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

import typer

from reciproca.cli.options import DbOption, Format, FormatOption, opened
from reciproca.cli.output import say, show
from reciproca.cli.progress_bars import progress_bars
from reciproca.errors import InputError

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
EVERY_INTERFACE = ("0.0.0.0", "::")
THREADS_KEPT_FOR_READERS = 8  # more only compete for the GIL
MOST_CONNECTIONS = 900
SECONDS_TO_STOP = 10

commands = typer.Typer()
links = typer.Typer(help="Issue and revoke members' personal links.", no_args_is_help=True)
commands.add_typer(links, name="links")

PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]
UrlOption = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", envvar="RECIPROCA_URL", help="The address that people reach the service at."),
]


@commands.command()
def serve(
    db: DbOption = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
    url: UrlOption = None,
    allow_cypher: Annotated[
        bool, typer.Option("--allow-cypher", help="Let the operator run any reading query.")
    ] = False,
    refit_minutes: Annotated[float, typer.Option(min=0.1, help="How often the models learn from new events.")] = 30,
    create: Annotated[bool, typer.Option("--create", help="Start an empty database if there is none.")] = False,
) -> None:
    """Run the web page and the API. The operator's token is RECIPROCA_TOKEN, or else is made now."""
    run_server(db, host, port, url, allow_cypher=allow_cypher, create=create, refit_every=60 * refit_minutes)


def run_server(
    db: str | None,
    host: str,
    port: int,
    url: str | None,
    *,
    allow_cypher: bool,
    guest: str | None = None,
    **options: Any,
) -> None:
    """With `guest`, that person's link is printed too, and opened in a browser."""
    import gc
    import logging
    import socket

    import waitress

    from reciproca.api.app import check_settings, create_app
    from reciproca.api.channel import PatientChannel
    from reciproca.api.limits import LARGEST_BODY, LARGEST_UPLOAD, MOST_WAITING
    from reciproca.community.links import sign_in_link
    from reciproca.community.served import ServedCommunity

    chosen = os.environ.get("RECIPROCA_TOKEN", "").strip()
    token, url = chosen or secrets.token_urlsafe(32), url or None
    check_settings(token, url)
    try:  # before the models are fitted, so that a port that is taken is met at once
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from error
    name = "localhost" if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
    url = url or f"http://{name}:{listener.getsockname()[1]}"
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    with listener, _until_stopped():
        with progress_bars() as progress:
            community = ServedCommunity(db, progress=progress, **options)
        with community:
            server = waitress.create_server(
                create_app(community, token, url=url, allow_cypher=allow_cypher),
                sockets=[listener],
                threads=MOST_WAITING + THREADS_KEPT_FOR_READERS,
                connection_limit=MOST_CONNECTIONS,
                asyncore_use_poll=True,
                max_request_body_size=LARGEST_UPLOAD + LARGEST_BODY,
                ident="reciproca",
            )
            server.channel_class = PatientChannel
            gc.freeze()  # or each full collection would pause every request to walk the models
            say(f"Serving at {url}, with the API's documentation at {url.rstrip('/')}/api/docs. Ctrl+C stops it.")
            say("Sign in as the operator with " + ("RECIPROCA_TOKEN." if chosen else sign_in_link(url, token)))
            if guest is not None:
                link = sign_in_link(url, community.issue_links(guest)["token"][0])
                say(f"Sign in as {guest} with {link}")
                _open_in_browser(link)
            server.run()


@contextmanager
def _until_stopped() -> Iterator[None]:
    """SIGTERM is taken like Ctrl+C. If the server is not gone soon after either, it says where it is stuck, and exits.

    That loses nothing: a write is stored whole or not at all, and workers end with their server.
    """

    def stop(*_: object) -> None:
        faulthandler.dump_traceback_later(SECONDS_TO_STOP, exit=True)
        raise KeyboardInterrupt

    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _open_in_browser(link: str) -> None:
    import sys
    import threading
    import webbrowser

    if sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


@links.command()
def issue(
    people: Annotated[list[str] | None, typer.Argument(metavar="[WHO]...", help="Names, ids or ORCIDs.")] = None,
    members: Annotated[bool, typer.Option("--members", help="Also every member who has no link.")] = False,
    url: UrlOption = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}",
    db: DbOption = None,
    style: FormatOption = Format.CSV,
) -> None:
    """Print a new link for each person, which replaces their earlier one. It cannot be shown again."""
    import polars as pl

    from reciproca.community.links import sign_in_link

    if not people and not members:
        raise InputError("Name the people to issue links to, or use --members.")
    with opened(db) as community:
        issued = community.issue_links(*people or [], members=members)
    addresses = pl.Series([sign_in_link(url or "", token) for token in issued["token"]], dtype=pl.String)
    show(issued.select("id", "name", "email").with_columns(link=addresses), style)


@links.command()
def revoke(people: Annotated[list[str], typer.Argument(metavar="WHO...")], db: DbOption = None) -> None:
    """Make these people's links stop working, on every server, at once."""
    with opened(db) as community:
        community.revoke_links(*people)
    say("Revoked.")


@links.command("list")
def list_links(db: DbOption = None, style: FormatOption = Format.TABLE) -> None:
    """Show who has a link."""
    import polars as pl

    with opened(db) as community:
        issued = pl.from_epoch(pl.col("issued").cast(pl.Int64)).dt.to_string("%Y-%m-%dT%H:%M:%SZ")
        show(community.links().with_columns(issued), style)
