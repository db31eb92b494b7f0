"""The HTTP interface: parse, check who is asking, call the Python API, render."""

from reciproca.api.app import create_app

__all__ = ["create_app"]
