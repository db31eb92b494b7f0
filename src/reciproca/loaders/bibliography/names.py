"""Authors' names, written "Surname, Given" wherever the source tells the two apart."""

import re
import unicodedata

from reciproca.loaders.limits import LONGEST_NAME

SUFFIX = re.compile(r"(?:Jr|Sr|2nd|3rd|4th|II|III|IV)\.?")

_LETTER = r"[^\W\d_]"
_DOTTED_INITIALS = re.compile(rf"(?:-?{_LETTER}{{1,2}}\.[ -]?+)+{_LETTER}?")
_BARE_INITIALS = re.compile(rf"{_LETTER}{{1,3}}|{_LETTER}(?:[ -]{_LETTER})+")


def letters(text: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text[:LONGEST_NAME].casefold())))


def is_initials(text: str) -> bool:
    if _DOTTED_INITIALS.fullmatch(text):
        return text[0].isupper() and not SUFFIX.fullmatch(text)
    return text.isupper() and _BARE_INITIALS.fullmatch(text) is not None


def surname_first(name: str, *, abbreviated: bool = False) -> str:
    """`Wilson L.N.`, `Wilson LN` and `Wilson, LN` as `Wilson, L.N.`. Any other name stays as it is.

    In `LI, WEI` the capitals prove nothing, unless the source is known to give `abbreviated` names.
    """
    surname, comma, given = (part.strip() for part in name.partition(","))
    if not comma:
        words = name.split()
        suffix = [words.pop()] if len(words) > 2 and SUFFIX.fullmatch(words[-1]) else []
        first_initial = len(words)
        while first_initial > 1 and is_initials(words[first_initial - 1]):
            first_initial -= 1
        surname, given = " ".join(words[:first_initial]), " ".join(words[first_initial:])
        if suffix and given:
            return f"{surname_first(f'{surname}, {given}', abbreviated=abbreviated)}, {suffix[0]}"
    if not given:
        return name.strip(" ,")
    if "." not in given and given.isupper() and (abbreviated or (is_initials(given) and not surname.isupper())):
        given = re.sub(rf"({_LETTER}) ?", r"\1.", given)
    elif not comma and "." not in given:
        return name
    return f"{surname}, {given}"


def listed_names(text: str) -> list[str]:
    """The names in `A. Smith, B. Jones and C. Wu` or in `Smith, A., Jones, B., & Wu, C.`."""
    names: list[str] = []
    for run in re.split(r",? (?:and|&) ", text):
        awaits_given = False
        for part in filter(None, map(str.strip, run.split(","))):
            is_suffix = SUFFIX.fullmatch(part) is not None
            if names and len(names[-1]) < LONGEST_NAME and (awaits_given or is_suffix or is_initials(part)):
                names[-1] += f", {part}"
                awaits_given = awaits_given and is_suffix
            else:
                names.append(part)
                awaits_given = " " not in part or (part[0].islower() and not is_initials(part.split()[-1]))
    # "Food and Drug Administration" is one name.
    return names if all(" " in name for name in names) else [text]
