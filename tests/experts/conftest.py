"""A generated Stack Exchange site. Users 1 to 8 answer, two to a subject; 7 and 8 leave halfway through."""

import xml.etree.ElementTree as ET
from datetime import datetime, timedelta

import numpy as np
import pytest
from either_store import *  # noqa: F403

from reciproca import Community

SUBJECTS = {
    "brewing": "hops malt yeast barley ferment lager mash kettle",
    "sailing": "mast keel rudder anchor harbour spinnaker tide hull",
    "chess": "bishop rook gambit endgame castle pawn checkmate knight",
    "gardening": "compost seedling prune mulch tomato trellis soil weeds",
}


def forum_posts(count=160, year=2020):
    random, posts = np.random.default_rng(0), []
    for number in range(count):
        subject = number % 4
        tag, words = list(SUBJECTS.items())[subject]
        asked, question = datetime(year, 1, 1, 9) + timedelta(days=number), 10 * number + 1
        text = [" ".join(random.choice(words.split(), 4)) for _ in range(3)]
        asker = 100 + number % 20
        post = {"Id": question, "PostTypeId": 1, "CreationDate": asked.isoformat(), "OwnerUserId": asker, "Score": 1}
        post |= {"Title": text[0], "Body": f"<p>{text[1]}</p>", "Tags": f"<{tag}>", "AcceptedAnswerId": question + 1}
        expert = 2 * subject + 1 + int(random.random() < 0.3)
        expert = 9 if expert > 6 and number > count // 2 else expert
        posts.append(post)
        for place, (owner, score) in enumerate([(expert, 6), (200 + number % 7, 0)], start=1):
            time = (asked + timedelta(hours=place)).isoformat()
            answer = {"Id": question + place, "PostTypeId": 2, "ParentId": question, "CreationDate": time}
            posts.append(answer | {"OwnerUserId": owner, "Score": score, "Body": text[2]})
    return posts


def write_table(folder, name, rows):
    root = ET.Element(name.lower())
    root.extend(ET.Element("row", {key: str(value) for key, value in row.items()}) for row in rows)
    folder.mkdir(exist_ok=True)
    ET.ElementTree(root).write(folder / f"{name}.xml", encoding="utf-8", xml_declaration=True)
    return folder / f"{name}.xml"


@pytest.fixture
def posts():
    return forum_posts()


@pytest.fixture
def other_posts():
    return forum_posts(40, year=2023)


@pytest.fixture
def dump(tmp_path):
    """dump("Posts", rows) writes one table of a dump, and returns its path."""
    return lambda name, rows: write_table(tmp_path / "dump", name, rows)


@pytest.fixture
def forum(community, dump, posts):
    community.import_files(dump("Posts", posts))
    return community


@pytest.fixture(scope="session")
def forum_snapshot(tmp_path_factory):
    """With a library beside it, in which Ada Lovelace and Mary Somerville write on chess and on sailing."""
    folder = tmp_path_factory.mktemp("forum")
    papers = f"title,authors,year\n{SUBJECTS['chess']},Ada Lovelace,2019\n{SUBJECTS['sailing']},Mary Somerville,2019\n"
    (folder / "papers.csv").write_text(papers)
    with Community(folder / "db") as community:
        community.import_files(write_table(folder, "Posts", forum_posts()), folder / "papers.csv")
        return community._view().snapshot
