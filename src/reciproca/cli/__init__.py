"""The command line: parse, call the Python API, render. Heavy imports wait until a command runs."""

import atexit
import gc
import io
import sys

from reciproca.errors import ReciprocaError


def main(arguments: list[str] | None = None) -> None:
    # uv installs no bytecode and container images often turn its cache off, which suits a server.
    # Here every command would then spend two seconds compiling numba and polars again.
    sys.dont_write_bytecode = False
    # Those imports make a few hundred thousand lasting objects, which need no collecting now or at exit.
    gc.set_threshold(100_000)
    atexit.register(_skip_final_collection)
    from reciproca.cli.app import app
    from reciproca.cli.output import say

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(arguments, prog_name="reciproca")
    except ReciprocaError as error:
        say(f"Error: {error}")
        sys.exit(2)


def _skip_final_collection() -> None:
    if "torch" not in sys.modules:  # its extensions report whatever is left as a leak
        gc.freeze()
