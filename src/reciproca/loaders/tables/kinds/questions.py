"""Tables of questions, of answers, and of the views, comments and favourites that questions get."""

import polars as pl

from reciproca.graph_schema.facts import DEFAULT_SITE, Facts
from reciproca.loaders.posts import REACTION_KINDS, on_site, tag_list, user_reference, with_content_ids
from reciproca.loaders.tables.numbers import to_whole_number
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet


def question_facts(sheet: Sheet) -> Facts:
    sheet.skip(pl.col("title").is_null() & pl.col("body").is_null(), "`title` is empty")
    sheet.parse_ids("id", "asker", "accepted_answer")
    sheet.parse_time("time")
    sheet.parse_flag("closed")
    _parse_score(sheet)
    rows = sheet.rows.with_columns(tags=tag_list(pl.col("tags")))
    return _facts("questions", with_content_ids(rows, "title", "body", "asker", "time"), "asker", sheet)


def answer_facts(sheet: Sheet) -> Facts:
    sheet.parse_ids("id", "question", "answerer")
    sheet.skip(pl.col("question").is_null(), "`question` is empty")
    sheet.parse_time("time")
    sheet.parse_flag("accepted")
    _parse_score(sheet)
    return _facts("answers", with_content_ids(sheet.rows, "question", "answerer", "time"), "answerer", sheet)


def reaction_facts(sheet: Sheet) -> Facts:
    sheet.parse_ids("question", "user")
    for column in ("question", "user", "kind"):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    sheet.parse_choice("kind", REACTION_KINDS, vital=True)
    sheet.parse_time("time")
    return _facts("reactions", sheet.rows.rename({"question": "post"}), "user", sheet)


def _parse_score(sheet: Sheet) -> None:
    sheet.parse("score", to_whole_number(sheet.rows["score"]), "a whole number")


def _facts(table: str, rows: pl.DataFrame, user: str, sheet: Sheet) -> Facts:
    site = sheet.options.source or DEFAULT_SITE
    return on_site({table: rows.with_columns(person=user_reference(pl.col(user), site))}, site)


_TIME = "time date timestamp created created_at creation_date creationdate"
_ASKER = "asker asker_id asked_by user user_id owner owner_user_id owneruserid"
_DETAILS = ["id question_id", "body text description", "tags tag", _TIME, "score votes", "closed"]

# To be routed, a question needs only a title. To be imported it needs an asker too, since papers have titles.
QUESTIONS_TO_ROUTE = TableKind("questions", ["title question"], [_ASKER, *_DETAILS, "accepted_answer"], question_facts)

KINDS = [
    TableKind(
        "questions", ["title question", _ASKER], [*_DETAILS, "accepted_answer accepted_answer_id"], question_facts
    ),
    TableKind(
        "answers",
        ["question question_id parent_id", "answerer answerer_id answered_by author author_id user user_id owner"],
        ["id answer_id", "body text answer", _TIME, "score votes", "accepted is_accepted"],
        answer_facts,
    ),
    TableKind(
        "reactions",
        ["question question_id", "user user_id person", "kind event type action"],
        [_TIME],
        reaction_facts,
    ),
]
