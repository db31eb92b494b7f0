"""Tables of people and of their grants."""

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet

_GRANT_LEVELS = {level: level for level in ("international", "national", "regional", "institutional")} | {
    "federal": "national",
    "provincial": "regional",
    "state": "regional",
    "university": "institutional",
    "internal": "institutional",
}


def people_facts(sheet: Sheet) -> Facts:
    sheet.skip(pl.col("name").is_null() & pl.col("id").is_null(), "`name` is empty")
    digits = pl.col("orcid").str.to_uppercase().str.replace_all(r"^.*ORCID(\.ORG)?[/:]|[\s-]", "")
    orcid = digits.str.extract(r"^(\d{15}[\dX])$").str.replace(r"(.{4})(.{4})(.{4})(.{4})", "$1-$2-$3-$4")
    sheet.parse("orcid", orcid, "an ORCID")
    sheet.parse_flag("member")
    sheet.parse_count("capacity")
    sheet.parse_time("time")
    return {"people": sheet.rows.with_columns(person=pl.coalesce("id", "orcid", "name"))}


def grant_facts(sheet: Sheet) -> Facts:
    sheet.skip(pl.col("holder").is_null(), "`holder` is empty")
    sheet.parse_choice("level", _GRANT_LEVELS)
    sheet.parse_year("year")
    content = ["holder", "title", "level", "year"]
    occurrence = pl.int_range(1, pl.len() + 1).over(content)
    described = pl.concat_str(*content, occurrence, separator="/", ignore_nulls=True)
    grants = sheet.rows.with_columns(id=pl.coalesce("id", described), person=pl.col("holder").str.split(";"))
    grants = grants.explode("person").with_columns(pl.col("person").str.strip_chars())
    return {"grants": grants.filter(pl.col("person") != "")}


KINDS = [
    TableKind(
        "people",
        ["name full_name researcher"],
        [
            "id person_id researcher_id staff_id",
            "orcid orcid_id",
            "scopus_id scopus_author_id",
            "email e_mail email_address",
            "institution affiliation organisation organization",
            "department",
            "member",
            "interests research_interests keywords",
            "capacity",
            "time joined",
        ],
        people_facts,
    ),
    TableKind(
        "grants",
        ["holder holders researcher person name investigator", "level grant_level"],
        ["id grant_id", "title grant", "year start_year date"],
        grant_facts,
    ),
]
