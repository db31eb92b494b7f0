"""Generated files for the examples. A word in a file's name chooses its content, and its suffix the format."""

import io
import re
from functools import cache
from xml.etree import ElementTree

import polars as pl
import py7zr

from reciproca.loaders.generated import generated_community

SITE = "cardano.stackexchange.com"
SIZE = 64
NAMES = ["Ada Lovelace", "Mary Somerville", "Charles Babbage"]
NAMES += [f"{a}{b} Sample{a.lower()}{b}" for a in "BDFGKLMN" for b in ("a", "e", "i", "o", "u", "ay", "ey", "oy")]
# The examples' people, words and user ids take the place of generated ones.
WORDING = {f"Researcher {number + 1:03}": NAMES[number] for number in range(SIZE)}
WORDING |= {"layout": "edge bundling", "qubit": "plutus"}
USER_IDS = {"Ada Lovelace": 1231, "Mary Somerville": 17}


@cache
def table(kind):
    return generated_community(SIZE)[kind].with_columns(pl.selectors.string().str.replace_many(WORDING))


def staff():
    return table("people").with_columns(member=True)


def scopus():
    ids = {name: str(7_000_000_000 + number) for number, name in enumerate(table("people")["name"])}
    rows = []
    for number, paper in enumerate(table("papers").iter_rows(named=True)):
        names = paper["authors"].split(";")
        written = [", ".join(reversed(name.rsplit(" ", 1))) for name in names]
        places = paper["affiliations"].split(";")
        rows.append(
            {
                "Authors": "; ".join(written),
                "Author full names": "; ".join(f"{w} ({ids[name]})" for w, name in zip(written, names, strict=True)),
                "Author(s) ID": "; ".join(ids[name] for name in names),
                "Title": paper["title"],
                "Year": paper["year"],
                "Source title": paper["venue"],
                "Affiliations": "; ".join(dict.fromkeys(places)),
                "Authors with affiliations": "; ".join(map(", ".join, zip(written, places, strict=True))),
                "Abstract": paper["abstract"],
                "EID": f"2-s2.0-{85_000_000_000 + number}",
            }
        )
    return pl.DataFrame(rows)


def posts():
    """A Stack Exchange dump's Posts.xml."""
    users = {name: 100 + number for number, name in enumerate(table("people")["name"])} | USER_IDS
    accepted = dict(table("answers").filter("accepted").select("question", "id").iter_rows())
    root = ElementTree.Element("posts")

    def add(post, owner, **fields):
        fields |= {"Id": post["id"], "OwnerUserId": users[owner], "CreationDate": f"{post['time']:%Y-%m-%dT%H:%M:%S}"}
        ElementTree.SubElement(root, "row", {name: str(value) for name, value in fields.items()})

    for post in table("questions").iter_rows(named=True):
        tags = "".join(f"<{tag}>" for tag in post["tags"].split(";"))
        add(post, post["asker"], PostTypeId=1, Title=post["title"], Tags=tags, AcceptedAnswerId=accepted[post["id"]])
    for post in table("answers").iter_rows(named=True):
        add(post, post["answerer"], PostTypeId=2, ParentId=post["question"], Body=post["body"], Score=post["score"])
    return ElementTree.tostring(root)


def dump():
    with py7zr.SevenZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(posts(), "Posts.xml")
    return packed.getvalue()


CONTENTS = {
    r"\.7z$": dump,
    r"Posts\.xml$": posts,
    r"\.bib$": lambda: b"@article{notes, title = {Notes on engines}, author = {Lovelace, Ada}, year = 2020}",
    r"\.cypher$": lambda: b"MATCH (r:Researcher) RETURN count(r) AS people",
    "scopus": scopus,
    "submissions": lambda: table("papers").tail(4).select("title", "abstract", "authors"),
    "papers|acl|vis": lambda: table("papers"),
    "contacts|messages": lambda: table("contacts"),
    "questions|new": lambda: table("questions").tail(4).select("title", "tags"),
    "mentees|students": lambda: staff().tail(8),
    "mentors|committee|reviewers|attendees": lambda: staff().head(16),
    "staff|people|members": staff,
}
FOLDERS = {"exports/": "exports/library.bib", "today/": "today/Posts.xml"}
# A name that follows `>`, `-o` or `--out` is written by the example itself.
INPUT = re.compile(r"(?<!> )(?<!-o )(?<!--out )(?<![\w./-])[\w.-]+(?:\.(?:csv\.gz|csv|xlsx|bib|7z|xml|cypher)\b|/)")


def provide(example, folder):
    """Write each file that the example names, if CONTENTS knows its kind."""
    for name in INPUT.findall(example):
        path = folder / FOLDERS.get(name, name)
        make = next((make for pattern, make in CONTENTS.items() if re.search(pattern, path.name)), None)
        if make and path.suffix:
            path.parent.mkdir(exist_ok=True)
            _write(make(), path)


def _write(content, path):
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif path.suffix == ".xlsx":
        content.write_excel(path)
    else:
        content.write_csv(path, compression="gzip" if path.suffix == ".gz" else "uncompressed")
