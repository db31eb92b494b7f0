"""`contact`."""

from typing import Annotated

import typer

from reciproca.cli.options import DbOption, opened
from reciproca.cli.output import say

commands = typer.Typer()


@commands.command()
def contact(
    sender: Annotated[str, typer.Argument(metavar="WHO", help="Who wrote, or declined.")],
    recipient: Annotated[str, typer.Argument(metavar="PEER")],
    decline: Annotated[bool, typer.Option("--decline", help="WHO does not want PEER as a peer.")] = False,
    db: DbOption = None,
) -> None:
    """Record one contact or decline. It counts in the next list, without a refit."""
    with opened(db) as community:
        (community.record_decline if decline else community.record_contact)(sender, recipient)
    say(f"Recorded the {'decline' if decline else 'contact'}.")
