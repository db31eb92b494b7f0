"""`cypher`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from reciproca.cli.options import DbOption, Format, FormatOption, assignments, opened
from reciproca.cli.output import say, show
from reciproca.errors import InputError

commands = typer.Typer()


@commands.command()
def cypher(
    query: Annotated[
        str | None, typer.Argument(metavar="[QUERY]", help="Cypher, a name from --list, or - for standard input.")
    ] = None,
    db: DbOption = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="Read the query from a file.")] = None,
    parameters: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=VALUE", help="The value of $NAME: JSON, or else text. Repeatable."),
    ] = None,
    list_recipes: Annotated[bool, typer.Option("--list", help="List the named queries.")] = False,
    max_rows: Annotated[int, typer.Option(help="Cut the result after this many rows.")] = 10_000,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Stop the query after this long.")] = 30,
    style: FormatOption = Format.TABLE,
) -> None:
    """Explore the graph with read-only Cypher."""
    with opened(db) as community:
        recipes = community.cookbook()
        if list_recipes:
            return show(recipes, style, ["name", "parameters", "description"])
        text = _query_text(query, file)
        values: dict[str, Any] = assignments(parameters)
        if text.strip() not in recipes["name"]:  # whose parameters are all text
            values = {name: _json_or_text(value) for name, value in values.items()}
        result = community.cypher(text, values, max_rows=max_rows, timeout=timeout)
    if style is Format.JSON:
        print(json.dumps(result.records, ensure_ascii=False))
    else:
        show(result.rows, style)
    if result.truncated:
        say(f"The result was cut after {max_rows:,} rows. Raise --max-rows to see more.")
    return None


def _query_text(query: str | None, file: Path | None) -> str:
    if query is not None and file is not None:
        raise InputError("Give either a query or --file, not both.")
    if query is None and file is None and sys.stdin.isatty():
        raise InputError("Give a query, or --file. `reciproca cypher --list` shows the named queries.")
    if query not in (None, "-"):
        return str(query)
    try:
        return (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"The query cannot be read: {error}.") from error
    except UnicodeError as error:
        raise InputError("The query is not UTF-8 text. Save it as UTF-8.") from error


def _json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value
