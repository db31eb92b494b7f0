"""Tables of people and of their grants."""

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import bare_orcid, digests
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet, split

_GRANT_LEVELS = {level: level for level in ("international", "national", "regional", "institutional")} | {
    "federal": "national",
    "provincial": "regional",
    "state": "regional",
    "university": "institutional",
    "internal": "institutional",
}


def people_facts(sheet: Sheet) -> Facts:
    sheet.parse_ids("id", "scopus_id")
    sheet.clear_placeholders("name", "email", "institution", "department", "interests")
    has_details = pl.any_horizontal(pl.col(name).is_not_null() for name in sheet.headers if name != "id")
    sheet.skip(pl.col("name").is_null() & (pl.col("id").is_null() | ~has_details), "`name` is empty")
    sheet.parse("orcid", bare_orcid(pl.col("orcid")), "an ORCID")
    sheet.parse_flag("member")
    sheet.parse_count("capacity")
    sheet.parse_time("time")
    return {"people": sheet.rows.with_columns(person=pl.coalesce("id", "orcid", "name"))}


def split_name_facts(sheet: Sheet) -> Facts:
    """Beside a surname, a column called `name` may hold the given name or the whole one."""
    sheet.clear_placeholders("surname", "given_name", "middle_name")
    given = pl.concat_str("given_name", "middle_name", separator=" ", ignore_nulls=True).replace("", None)
    is_whole = pl.col("given_name").str.contains(" ") & pl.col("given_name").str.contains(
        pl.col("surname"), literal=True
    )
    joined = pl.concat_str("surname", given, separator=", ", ignore_nulls=True).replace("", None)
    sheet.rows = sheet.rows.with_columns(name=pl.when(is_whole).then("given_name").otherwise(joined))
    return people_facts(sheet)


def grant_facts(sheet: Sheet) -> Facts:
    sheet.parse_ids("id", "holder")
    sheet.skip(pl.col("holder").is_null(), "`holder` is empty")
    sheet.spend_on_each_item("holder")
    sheet.parse_choice("level", _GRANT_LEVELS)
    sheet.parse_year("year")
    content = ["holder", "title", "level", "year"]
    occurrence = pl.int_range(1, pl.len() + 1).over(content)
    described = pl.concat_str(*content, occurrence, separator="/", ignore_nulls=True)
    # The id is on every holder's row, so a name in it would outlive `people forget`.
    made_id = "grant-" + digests(sheet.rows.select(described).to_series())
    grants = sheet.rows.with_columns(id=pl.coalesce("id", made_id), person=split(pl.col("holder")))
    return {"grants": grants.explode("person").drop_nulls("person")}


_PROFILE = [
    "id person_id researcher_id staff_id employee_id staff_number employee_number",
    "orcid orcid_id",
    "scopus_id scopus_author_id scopus_ids",
    "email email_address mail work_email",
    "institution affiliation organisation organization university",
    "department dept school faculty unit",
    "member is_member",
    "interests research_interests keywords expertise research_areas",
    "capacity",
    "time joined",
]

KINDS = [
    TableKind("people", ["name full_name researcher researcher_name display_name staff_name"], _PROFILE, people_facts),
    TableKind(
        "people",
        [
            "surname last_name family_name last",
            "given_name given_names first_name first_names forename forenames first given name",
        ],
        ["middle_name middle_names", *_PROFILE],
        split_name_facts,
    ),
    TableKind(
        "grants",
        ["holder holders investigator investigators principal_investigator pi researcher person", "level grant_level"],
        ["id grant_id", "title grant grant_title", "year start_year date start_date"],
        grant_facts,
        read_whole=True,
    ),
]
