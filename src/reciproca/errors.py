"""Errors that a user can act on. Each message names the cause and, where there is one, the fix."""

from collections.abc import Sequence


class ReciprocaError(Exception):
    """The base of every error that is not a bug."""


class InputError(ReciprocaError):
    """A file, setting or argument cannot be used."""


class NotFoundError(InputError):
    """Nothing in the database matches."""


class AmbiguousError(InputError):
    """Several people match, or only near misses do. `choices` holds their ids."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)


class StoreError(ReciprocaError):
    """The database cannot be opened, read or written."""
