"""Let through one statement of reading clauses, and nothing else.

Neither engine's read-only mode is a sandbox: both can still read files. Neo4j's plan is checked as well.
"""

import re
from dataclasses import dataclass

from reciproca.errors import InputError

MOST_CHARACTERS = 100_000
DEEPEST_NESTING = 100

_TOKEN = re.compile(
    r"""(?P<gap> \s+ | //[^\r\n]* | /\*.*?\*/ )
      | (?P<string> '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" )
      | (?P<name> `[^`]*` )
      | (?P<unclosed> ['"`] | /\* )
      | (?P<parameter> \$\w+ )
      | (?P<number> (?:0x[0-9a-f]+ | \d+(?:\.(?!\.)\d*)?(?:e[+-]?\d+)?) )
      | (?P<word> \w+ )
      | (?P<sign> . )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ESCAPED_DELIMITER = re.compile(r"\\u+0{2,6}(?:22|27|5c|60)", re.IGNORECASE)
_OPENINGS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL")
_WRITES = ("CREATE", "MERGE", "SET", "DELETE", "DETACH", "REMOVE", "FOREACH", "INSERT", "DROP", "ALTER")
_FILES = ("COPY", "EXPORT", "IMPORT", "ATTACH", "LOAD")
_BUILT_IN_NAMESPACES = ("DATE", "DATETIME", "LOCALDATETIME", "TIME", "LOCALTIME", "DURATION", "POINT", "VECTOR")

WRITING, FILE_ACCESS, PROCEDURES = "change the graph", "read or write files", "call procedures or extensions"


@dataclass(frozen=True)
class Query:
    text: str
    """Without comments, which the engines delimit differently, and without a final semicolon."""
    parameters: frozenset[str]


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str


_NOTHING = _Token("", "")


def refusal(what: str, evidence: str) -> InputError:
    return InputError(f"Cypher here only reads the graph. It cannot {what} ({evidence}).")


def checked(text: str) -> Query:
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The query is longer than the limit of {MOST_CHARACTERS:,} characters. Pass long values as parameters."
        )
    pieces, tokens = _tokens(text)
    while tokens and tokens[-1].text == ";":
        tokens.pop()
    if not tokens:
        raise InputError("The query is empty.")
    if any(token.text == ";" for token in tokens):
        raise InputError("Only one statement can be run at a time. Remove what follows the first semicolon.")
    _check_opening(tokens)
    _check_clauses(tokens)
    _check_brackets(tokens)
    names = {piece[1:] for piece in pieces if piece[0] == "$" and piece != "$"}
    return Query("".join(piece for piece in pieces if piece != ";"), frozenset(names))


def _tokens(text: str) -> tuple[list[str], list[_Token]]:
    """The text in pieces, with comments blanked; and its tokens, in capitals."""
    pieces, tokens = [], []
    for match in _TOKEN.finditer(text):
        kind, piece = str(match.lastgroup), match.group()
        if kind == "unclosed":
            raise InputError(f"The query has a {piece} that is never closed.")
        if piece == "\\" or (kind == "parameter" and piece[1].isdigit()):
            raise InputError(f"The query cannot have {piece} outside a string. Parameters look like $name.")
        # An engine may take such a character for a space, or such an escape for the end of a string.
        if kind == "sign" and not (piece.isascii() and piece.isprintable()):
            raise InputError(f"The query cannot have {piece!r} (U+{ord(piece):04X}) outside a string.")
        if kind in ("string", "name") and (escape := _ESCAPED_DELIMITER.search(piece)):
            raise InputError(f"The query cannot have the escape {escape[0]}. Pass that text as a parameter.")
        pieces.append(re.sub(r"[^\n]", " ", piece) if kind == "gap" else piece)
        if kind != "gap":
            tokens.append(_Token(kind, piece.upper()))
    return pieces, tokens


def _check_opening(tokens: list[_Token]) -> None:
    first = tokens[0].text
    if first in ("INSTALL", "UNINSTALL") or (first == "LOAD" and not _file_clause(tokens, 0)):
        raise refusal(PROCEDURES, first)
    if first in _FILES:
        raise refusal(FILE_ACCESS, first)
    if first not in (*_OPENINGS, *_WRITES):
        raise InputError(
            "A query starts with MATCH, OPTIONAL MATCH, WITH, UNWIND or RETURN, or is a name that "
            "`reciproca cypher --list` shows."
        )


def _check_clauses(tokens: list[_Token]) -> None:
    padded = [_NOTHING, *tokens, _NOTHING]
    for place, token in enumerate(tokens):
        before, after = padded[place], padded[place + 2]
        if clause := _file_clause(tokens, place):
            raise refusal(FILE_ACCESS, clause)
        if before.text in (".", ":") or after.text == ":":  # a property, a label or a key
            continue
        if token.text in _WRITES:
            raise refusal(WRITING, f"{token.text}; if that is a name, put it in `backticks`")
        if token.text == "CALL" and after.text not in ("{", "("):  # those open a subquery
            raise refusal(PROCEDURES, "CALL")


def _file_clause(tokens: list[_Token], place: int) -> str | None:
    """Only these make LOAD a clause, so it can also be a name."""
    words = " ".join(token.text for token in tokens[place : place + 3]) + " "
    return next((c for c in ("LOAD CSV", "LOAD FROM", "LOAD WITH HEADERS") if words.startswith(c + " ")), None)


def _check_brackets(tokens: list[_Token]) -> None:
    depth = cases = 0
    for place, token in enumerate(tokens):
        depth += (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))
        if not place or tokens[place - 1].text != ".":
            cases = max(0, cases + (token.text == "CASE") - (token.text == "END"))
        if depth + cases > DEEPEST_NESTING:
            raise InputError(f"The query nests brackets or CASE more than the limit of {DEEPEST_NESTING} deep.")
        if token.text == "(":
            namespace, dot, _ = (function := _name_before(tokens, place)).partition(".")
            if dot and namespace not in _BUILT_IN_NAMESPACES:
                raise refusal(PROCEDURES, function.lower())


def _name_before(tokens: list[_Token], end: int) -> str:
    """The dotted name, if any, that ends just before a place."""
    parts = []
    while end and tokens[end - 1].kind in ("word", "name"):
        parts.append(tokens[end - 1].text.strip("`"))
        if end < 2 or tokens[end - 2].text != ".":
            break
        end -= 2
    return ".".join(reversed(parts))
