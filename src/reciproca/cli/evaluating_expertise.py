"""`evaluate expertise` and `evaluate study`."""

import typer

evaluations = typer.Typer()
