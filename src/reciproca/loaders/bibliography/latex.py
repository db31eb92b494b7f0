"""LaTeX, as found in BibTeX fields, to plain Unicode."""

import re
from functools import lru_cache

from reciproca.loaders.bibliography.papers import UnusableError
from reciproca.loaders.limits import LONGEST_LATEX, LONGEST_NAME

_ACCENT = re.compile(r"""\\(?:['"^`~=.]|[cvuHkr](?=[ {])) ?(?:\{\\?[A-Za-z]\}|[A-Za-z]|\\[ij]\b ?)""")
_ESCAPE = re.compile(r"\\([%&#_])")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "{": "", "}": ""}


def from_latex(text: str) -> str:
    """pylatexenc is slow, so it sees each accent once, and a whole text only if that has other commands."""
    if "\\" in text:
        text = _ACCENT.sub(lambda accent: _remembered(accent[0]), text)
    unescaped = _ESCAPE.sub(r"\1", text)
    # Exports leave these three unescaped, and a dollar before a digit is mostly money.
    has_maths = unescaped.count("$") % 2 == 0 and re.search(r"\$(?!\d)[^$]+\$|\$[^$\s]+\$", unescaped)
    if "\\" in unescaped or has_maths:
        text = re.sub(r"(?<!\\)([%&])" if has_maths else r"(?<!\\)([%&$])", r"\\\1", text)
        return _remembered(text) if len(text) < LONGEST_NAME else _decoded(text)
    for written, meant in _LIGATURES.items():
        unescaped = unescaped.replace(written, meant)
    return unescaped


@lru_cache(maxsize=4096)
def _remembered(text: str) -> str:
    """Accents, names and venues come again and again."""
    return _decoded(text)


def _decoded(text: str) -> str:
    from reciproca.loaders.bibliography.latex_commands import to_text

    if len(text) > LONGEST_LATEX:
        raise UnusableError(f"has a field with more LaTeX than the limit of {LONGEST_LATEX:,} characters")
    try:
        return to_text(text)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # a command that lacks its arguments
        return re.sub(r"\\[A-Za-z]+|[\\{}$]", "", text)
