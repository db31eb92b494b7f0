"""`demo`."""

import shlex
from typing import Annotated

import typer

from reciproca.cli.options import Format, opened
from reciproca.cli.output import say, show
from reciproca.cli.serving import DEFAULT_HOST, DEFAULT_PORT, PortOption, run_server

commands = typer.Typer()

PERSON = "Researcher 001"
QUESTION = "How do I measure decoherence in a superconductor qubit?"


@commands.command()
def demo(
    db: Annotated[str, typer.Option("--db", metavar="ADDRESS", help="Where to build it.")] = "reciproca-demo",
    serve: Annotated[bool, typer.Option("--serve", help="Then open it in the web page.")] = False,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Build a generated community, and show its peers and experts."""
    say("Building a generated community. Nobody in it is real.")
    with opened(db) as community:
        community.build_demo()
        counts = community.stats()
        say(", ".join(f"{counts[kind]:,} {kind}" for kind in ("researchers", "papers", "contacts", "questions")) + ".")
        print(f"\nPeers for {PERSON} (generated data)")
        show(community.recommend(PERSON, k=5), Format.TABLE, ["rank", "peer", "suits_you", "suits_them", "reasons"])
        print(f"\nWho can answer “{QUESTION}”")
        show(community.route(QUESTION, k=3), Format.TABLE, ["rank", "expert", "score", "reason"])
    if serve:
        run_server(db, DEFAULT_HOST, port, None, allow_cypher=True, guest=PERSON)
        return
    say("\nTry next:")
    for command in (
        f'recommend "{PERSON}" --other-institutions',
        'recommend --about "glacier drought"',
        "evaluate peers",
        "serve",
    ):
        say(f"  reciproca {command} --db {shlex.quote(db)}")
