"""LaTeX, as found in BibTeX fields, to plain Unicode."""

import re
from functools import cache, lru_cache
from typing import Any

from reciproca.loaders.bibliography.papers import UnusableError

LONGEST_LATEX = 100_000

_ACCENT = re.compile(r"""\\(?:['"^`~=.]|[cvuHkr](?=[ {])) ?(?:\{\\?[A-Za-z]\}|[A-Za-z]|\\[ij]\b ?)""")
_ESCAPE = re.compile(r"\\([%&#_])")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "{": "", "}": ""}


def from_latex(text: str) -> str:
    """pylatexenc is slow, so it sees each accent once, and a whole text only if that has other commands."""
    if "\\" in text:
        text = _ACCENT.sub(lambda accent: _decoded(accent[0]), text)
    unescaped = _ESCAPE.sub(r"\1", text)
    # Exports leave these three unescaped, and a dollar before a digit is mostly money.
    has_maths = unescaped.count("$") % 2 == 0 and re.search(r"\$(?!\d)[^$]+\$|\$[^$\s]+\$", unescaped)
    if "\\" in unescaped or has_maths:
        return _decoded(re.sub(r"(?<!\\)([%&])" if has_maths else r"(?<!\\)([%&$])", r"\\\1", text))
    for written, meant in _LIGATURES.items():
        unescaped = unescaped.replace(written, meant)
    return unescaped


@lru_cache(maxsize=4096)
def _decoded(text: str) -> str:
    if len(text) > LONGEST_LATEX:
        raise UnusableError(f"has a field with more than {LONGEST_LATEX:,} characters of LaTeX")
    try:
        return _decoder().latex_to_text(text)
    except RecursionError:
        raise UnusableError("has LaTeX that is nested too deeply") from None
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # a command that lacks its arguments
        return re.sub(r"\\[A-Za-z]+|[\\{}$]", "", text)


@cache
def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    wrappers = ("mbox", "texttt", "textsf", "textup", "textnormal", "textsuperscript", "textsubscript", "url")
    symbols = {"LaTeX": "LaTeX", "TeX": "TeX", "textdollar": "$", "textless": "<", "textgreater": ">"}
    macros = [MacroTextSpec(name, discard=False) for name in wrappers]
    macros += [MacroTextSpec(name, text) for name, text in symbols.items()]
    context = get_default_latex_context_db()
    context.add_context_category("bibliographies", macros=macros, prepend=True)
    return LatexNodes2Text(latex_context=context, math_mode="text")
