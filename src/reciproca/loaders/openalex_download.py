"""Download the works of institutions, authors or topics into a file that `import` reads."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from reciproca.errors import AmbiguousError, InputError, NotFoundError
from reciproca.loaders.bibliography.identifiers import bare_orcid
from reciproca.loaders.bibliography.names import letters
from reciproca.loaders.formats.openalex import FIELDS
from reciproca.loaders.openalex_api import OpenAlex, UnavailableError
from reciproca.progress import Progress

PER_PAGE = 100
MOST_ALTERNATIVES = 100

Page = dict[str, Any]

_ROR = re.compile(r"(?:(?:https?://)?ror\.org/|ror:)?(0[a-z0-9]{6}\d\d)/?", re.IGNORECASE)


def works_filter(
    api: OpenAlex,
    institutions: Sequence[str],
    authors: Sequence[str],
    topics: Sequence[str],
    since: int | None,
    until: int | None,
) -> dict[str, list[str]]:
    """OpenAlex's filters, each with its alternatives."""
    if not (institutions or authors or topics):
        raise InputError("Say whose works to fetch, with --institution, --author or --topic.")
    if max(map(len, (institutions, authors, topics))) > MOST_ALTERNATIVES:
        raise InputError(f"OpenAlex takes at most {MOST_ALTERNATIVES} of a kind at a time. Fetch the rest separately.")
    if since and until and since > until:
        raise InputError(f"--since {since} is later than --until {until}.")
    filters = {
        "authorships.author.orcid": [f"https://orcid.org/{_orcid(author)}" for author in authors],
        "authorships.institutions.lineage": [_identify(api, "institutions", name) for name in institutions],
        "topics.id": [_identify(api, "topics", name) for name in topics],
        "from_publication_date": [f"{since:04}-01-01"] if since else [],
        "to_publication_date": [f"{until:04}-12-31"] if until else [],
    }
    return {name: sorted(set(values)) for name, values in filters.items() if values}


def download(
    api: OpenAlex, filters: dict[str, list[str]], out: Path | None, most_works: int, progress: Progress
) -> Path:
    """One page a line. Until the last has come they gather in a side file, from which a later call resumes."""
    query = ",".join(f"{name}:{'|'.join(values)}" for name, values in filters.items())
    digest = hashlib.sha256(query.encode()).hexdigest()[:8]
    out = out or Path(f"openalex-{digest}.jsonl")  # it labels the source, so it must name nobody
    unfinished = out.with_name(f".{out.name}.{digest}.part")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    try:
        done, cursor = _resume(unfinished)
        if cursor:
            first = _page(api, query, cursor)
            count = _checked_count(first, most_works)
            with unfinished.open("ab") as file:
                pages = _pages(api, query, first)
                for page in progress(pages, "Fetching", max(1, -(-count // PER_PAGE) - done)):
                    file.write(json.dumps(page, separators=(",", ":")).encode() + b"\n")
                    file.flush()
        return unfinished.replace(out)
    except UnavailableError as error:
        raise UnavailableError(f"{error} Run the same command again, and it goes on where it stopped.") from None
    except InputError as error:
        raise type(error)(f"{error}{f' To start afresh, delete {unfinished}.' * unfinished.exists()}") from None
    except OSError as error:
        raise InputError(f"{out} cannot be written ({error.strerror}).") from error


def _resume(unfinished: Path) -> tuple[int, str | None]:
    """How many pages are whole, and the cursor after them. A half-written page is dropped."""
    pages, size, cursor = 0, 0, "*"
    if unfinished.exists():
        with unfinished.open("r+b") as file:
            for line in file:
                try:
                    cursor = json.loads(line[: line.index(b"\n")])["meta"]["next_cursor"]
                except (ValueError, KeyError, TypeError):
                    break
                pages, size = pages + 1, size + len(line)
            file.truncate(size)
    return pages, cursor


def _page(api: OpenAlex, query: str, cursor: str) -> Page:
    page = api.get("works", filter=query, select=FIELDS, per_page=PER_PAGE, cursor=cursor)
    if not (isinstance(page.get("results"), list) and "next_cursor" in (page.get("meta") or ())):
        raise UnavailableError("The answer is not a page of OpenAlex works.")
    if page["results"] and page["meta"]["next_cursor"] == cursor:
        raise UnavailableError("OpenAlex keeps giving the same page.")
    return page


def _pages(api: OpenAlex, query: str, page: Page) -> Iterator[Page]:
    while page["results"]:
        yield page
        if not page["meta"]["next_cursor"]:
            return
        page = _page(api, query, page["meta"]["next_cursor"])


def _checked_count(page: Page, most_works: int) -> int:
    count = int(page["meta"].get("count") or len(page["results"]))
    if not count:
        raise NotFoundError("OpenAlex has no works that match.")
    if count > most_works:
        raise InputError(f"{count:,} works match, over {most_works:,}. Narrow it with --since, or raise --max-works.")
    return count


def _orcid(text: str) -> str:
    if orcid := pl.select(bare_orcid(pl.lit(text))).item():
        return orcid
    raise InputError(f"{text!r} is not an ORCID. Write it as 0000-0002-1825-0097.")


def _identify(api: OpenAlex, entity: str, text: str) -> str:
    """OpenAlex's id for an institution or a topic. A name must fit one of them beyond doubt."""
    text = text.strip()
    if own := re.fullmatch(rf"(?:https?://openalex\.org/(?:\w+/)?)?({entity[0]}\d+)", text, re.IGNORECASE):
        return own[1].upper()
    if entity == "institutions" and (ror := _ROR.fullmatch(text)):
        try:
            return _short_id(api.get(f"institutions/https://ror.org/{ror[1].lower()}"))
        except NotFoundError:
            raise NotFoundError(f"OpenAlex has no institution with the ROR {ror[1]}.") from None
    found = (api.get(entity, search=text, per_page=10).get("results") or []) if text else []
    if not found:
        raise NotFoundError(f"None of OpenAlex's {entity} matches {text!r}.")
    exact = [match for match in found if letters(match.get("display_name") or "") == letters(text)]
    if len(exact or found) == 1:
        return _short_id((exact or found)[0])
    choices = "".join(f"\n  {_short_id(m)}  {m.get('display_name')}  {m.get('country_code') or ''}" for m in found)
    raise AmbiguousError(f"Several {entity} match {text!r}. Give one of these ids:{choices}", [*map(_short_id, found)])


def _short_id(entity: dict[str, Any]) -> str:
    if found := re.search(r"\b[IT]\d+$", str(entity.get("id"))):
        return found[0]
    raise UnavailableError("The answer is not an OpenAlex record.")
