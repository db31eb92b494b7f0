"""pylatexenc, within bounds. It backtracks over open brackets, and nested accents double its text at each level."""

import logging
from typing import Any

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db
from pylatexenc.latexwalker import LatexWalker
from pylatexenc.latexwalker import get_default_latex_context_db as default_syntax

from reciproca.loaders.bibliography.papers import UnusableError

MOST_WORK_PER_CHARACTER = 10

TOO_DEEP = (
    f"has LaTeX that is nested past the limit of {MOST_WORK_PER_CHARACTER} steps a character, or about 100 levels"
)

# These would keep text for later records, or give the day of the import.
_OF_A_DOCUMENT = ("title", "author", "date", "maketitle", "today")
_WRAPPERS = ("mbox", "texttt", "textsf", "textup", "textnormal", "textsuperscript", "textsubscript", "url")
_SYMBOLS = {"LaTeX": "LaTeX", "TeX": "TeX", "textdollar": "$", "textless": "<", "textgreater": ">"}

_SYNTAX, _MEANINGS = default_syntax(), get_default_latex_context_db()
_MEANINGS.add_context_category(
    "bibliographies",
    macros=[
        *(MacroTextSpec(name, discard=False) for name in (*_WRAPPERS, *_OF_A_DOCUMENT)),
        *(MacroTextSpec(name, text) for name, text in _SYMBOLS.items()),
    ],
    prepend=True,
)

logging.getLogger("pylatexenc").addHandler(logging.NullHandler())  # it logs each command that lacks an argument


class _Walker(LatexWalker):  # type: ignore[misc]
    steps_left = 0

    def get_token(self, *arguments: Any, **options: Any) -> Any:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise UnusableError(TOO_DEEP)
        return super().get_token(*arguments, **options)


class _Writer(LatexNodes2Text):  # type: ignore[misc]
    longest = 0

    def node_to_text(self, *arguments: Any, **options: Any) -> str:
        if len((text := super().node_to_text(*arguments, **options)) or "") > self.longest:
            raise UnusableError(TOO_DEEP)
        return text


def to_text(latex: str) -> str:
    walker, writer = _Walker(latex, latex_context=_SYNTAX), _Writer(latex_context=_MEANINGS, math_mode="text")
    walker.steps_left = writer.longest = MOST_WORK_PER_CHARACTER * (len(latex) + 10)
    try:
        return writer.nodelist_to_text(walker.get_latex_nodes()[0])
    except RecursionError:
        raise UnusableError(TOO_DEEP) from None
