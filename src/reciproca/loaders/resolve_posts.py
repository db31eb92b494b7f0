"""From the stored facts of Q&A sites to their tables in the snapshot."""

import polars as pl

from reciproca.engine.snapshot import Snapshot
from reciproca.graph_schema.facts import TABLES, Facts
from reciproca.loaders.locating import person_rows, post_rows

_TABLES_WITH_USERS = ("questions", "answers", "reactions", "badges", "invitations")
_OLDEST_FIRST = ("time", "id")


def with_site_users(facts: Facts) -> Facts:
    """With a profile, dated by their first deed, for each user of a site whom no table of users lists."""
    mentions = pl.concat(facts[name].select("person", "site", "time") for name in _TABLES_WITH_USERS)
    listed = facts["people"].drop_nulls("site")
    users = (
        mentions.group_by("person", "site")
        .agg(pl.col("time").min())
        .filter(pl.col("person").str.starts_with(pl.col("site") + ":"))
        .join(listed, on="person", how="anti")
        .sort("person")
    )
    return {**facts, "people": pl.concat([facts["people"].clear(), users, facts["people"]], how="diagonal")}


def resolve_posts(facts: Facts, aliases: pl.DataFrame) -> dict[str, pl.DataFrame]:
    stated = _current(facts, "questions", aliases).sort(_OLDEST_FIRST)
    questions = _questions(stated)
    votes = TABLES["votes"].current(facts["votes"]).with_columns(_on_site("post"))
    answers = _current(facts, "answers", aliases).sort(_OLDEST_FIRST)
    answers = _answers(_with_acceptances(answers, stated, votes), questions)
    totals = TABLES["user_totals"].current(facts["user_totals"]).with_columns(_person(aliases))
    badges = _current(facts, "badges", aliases).select("person", "name", "grade", "time")
    return {
        "questions": questions,
        "answers": answers,
        "reactions": _reactions(facts, aliases, questions, answers),
        "votes": _votes(votes, questions, answers),
        "badges": badges.drop_nulls("person").sort(pl.all()),
        "user_totals": totals.drop_nulls("person").group_by("person").max().sort("person"),
        "invitations": _invitations(facts, aliases, questions),
    }


def with_live_posts(snapshot: Snapshot, facts: Facts) -> dict[str, pl.DataFrame]:
    """The tables that newer events change. No row moves, and a user who is not known yet counts as nobody."""
    aliases, questions, answers = snapshot.aliases, snapshot.questions, snapshot.answers
    changed = {}
    if not facts["questions"].is_empty():
        edits = _current(facts, "questions", aliases).select(questions.columns)
        changed["questions"] = questions = _questions(_updated(questions, edits))
    if not facts["answers"].is_empty():
        edits = _current(facts, "answers", aliases).with_columns(question=post_rows(_on_site("question"), questions))
        answers = _updated(answers, edits).with_columns(pl.col("accepted").fill_null(False))
        changed["answers"] = answers = answers.with_columns(_accepted_time())
    if not facts["reactions"].is_empty():
        changed["reactions"] = _with_new(snapshot.reactions, _reactions(facts, aliases, questions, answers))
    if not facts["invitations"].is_empty():
        invitations = _invitations(facts, aliases, questions)
        changed["invitations"] = _with_new(snapshot.invitations, invitations, ["question", "person"])
    return changed


def _on_site(column: str) -> pl.Expr:
    return (pl.col("site") + ":" + pl.col(column)).alias(column)


def _person(aliases: pl.DataFrame) -> pl.Expr:
    return person_rows(pl.col("person"), aliases)


def _current(facts: Facts, table: str, aliases: pl.DataFrame) -> pl.DataFrame:
    return TABLES[table].current(facts[table]).with_columns(_on_site("id"), _person(aliases))


def _questions(rows: pl.DataFrame) -> pl.DataFrame:
    closed = pl.col("closed").fill_null(False)
    return rows.select(
        *("id", "site", "person", "title", "body", pl.col("tags").fill_null([]), "time", "score"),
        closed,
        closed_time=pl.when(closed).then("closed_time"),
    )


def _with_acceptances(answers: pl.DataFrame, questions: pl.DataFrame, votes: pl.DataFrame) -> pl.DataFrame:
    chosen = questions.select(_on_site("accepted_answer")).to_series().drop_nulls()
    dates = votes.filter(kind="accept").group_by(id="post").agg(accepted_time=pl.col("time").max())
    return answers.join(dates, on="id", how="left", maintain_order="left").with_columns(
        accepted=pl.col("accepted").fill_null(pl.col("id").is_in(chosen.implode()))
    )


def _accepted_time() -> pl.Expr:
    """An acceptance that has no date of its own takes its answer's."""
    return pl.when("accepted").then(pl.max_horizontal("accepted_time", "time")).alias("accepted_time")


def _answers(rows: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    question = post_rows(_on_site("question"), questions)
    return rows.select("id", "site", question, "person", "body", "time", "score", "accepted", _accepted_time())


def _votes(votes: pl.DataFrame, questions: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    counted = votes.filter(pl.col("kind") != "accept").select(
        question=post_rows(pl.col("post"), questions),
        answer=post_rows(pl.col("post"), answers),
        value=pl.when(kind="up").then(1).otherwise(-1).cast(pl.Int8),
        time="time",
    )
    return counted.filter(pl.col("question").is_not_null() | pl.col("answer").is_not_null()).sort(
        "time", pl.exclude("time")
    )


def _reactions(facts: Facts, aliases: pl.DataFrame, questions: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    answered = pl.lit(answers["question"]).gather(post_rows(_on_site("post"), answers))
    question = pl.coalesce(post_rows(_on_site("post"), questions), answered).alias("question")
    rows = facts["reactions"].select(_person(aliases), question, "kind", "time")
    return rows.drop_nulls(["person", "question"]).unique().sort("time", "person", "question", "kind")


def _invitations(facts: Facts, aliases: pl.DataFrame, questions: pl.DataFrame) -> pl.DataFrame:
    rows = facts["invitations"].select(post_rows(_on_site("question"), questions), _person(aliases), "time")
    return (
        rows.drop_nulls(["question", "person"]).group_by("question", "person").min().sort("time", "question", "person")
    )


def _updated(posts: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
    """Known posts take the values that are given, and new ones go last."""
    new = edits.filter(post_rows(pl.col("id"), posts).is_null())
    if new.height < edits.height:
        posts = posts.update(edits, on="id", maintain_order="left")
    return pl.concat([posts, new], how="diagonal")


def _with_new(known: pl.DataFrame, rows: pl.DataFrame, key: list[str] | None = None) -> pl.DataFrame:
    rivals = known.filter(pl.col("question").is_in(rows["question"].implode()))
    return pl.concat(
        [known, rows.join(rivals, on=key or rows.columns, how="anti", nulls_equal=True, maintain_order="left")]
    )
