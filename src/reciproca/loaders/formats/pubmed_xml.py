"""PubMed's XML, from E-utilities or the yearly baseline."""

from collections.abc import Iterator

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import numeric_id
from reciproca.loaders.bibliography.names import surname_first
from reciproca.loaders.bibliography.papers import Author, Paper, read_papers
from reciproca.loaders.bibliography.xml_records import Element, root_name, text_of, xml_records
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_RECORDS = ("PubmedArticle", "PubmedBookArticle")


def recognises(file: InputFile) -> bool:
    return root_name(file) in ("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS)


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(xml_records(file, _RECORDS), _paper, report)


def _paper(record: Element) -> Paper:
    article = record.find("MedlineCitation/Article" if record.tag == "PubmedArticle" else "BookDocument")

    def first(*paths: str) -> str:
        return next(filter(None, (text_of(article.find(path)) for path in paths)), "")

    lists = article.findall("AuthorList") or article.findall("Book/AuthorList")
    people = [person for listed in lists if listed.get("Type") != "editors" for person in listed]
    return Paper(
        first("ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        [_author(p) for p in people if p.get("ValidYN") != "N" and p.find("CollectiveName") is None],
        ids=[numeric_id("pmid", record.findtext("*/PMID"))],
        doi=record.findtext("*/ArticleIdList/ArticleId[@IdType='doi']") or first("ELocationID[@EIdType='doi']"),
        year=first("Journal/JournalIssue/PubDate/*", "Book/PubDate/*", "ArticleDate/Year"),
        venue=first("Journal/Title", "Book/BookTitle"),
        abstract=" ".join(map(text_of, article.iterfind("Abstract/AbstractText"))),
        references=[_reference(cited) for cited in record.iter("Reference")],
    )


def _author(person: Element) -> Author:
    given = person.findtext("ForeName") or person.findtext("Initials")
    return Author(
        surname_first(", ".join(filter(None, (person.findtext("LastName"), given)))),
        orcid=person.findtext("Identifier[@Source='ORCID']"),
        affiliations=[text_of(address) for address in person.iter("Affiliation")],
    )


def _reference(cited: Element) -> str:
    """By DOI where there is one, since papers from any source can be found by that."""
    ids = {found.get("IdType"): found.text or "" for found in cited.iter("ArticleId")}
    return ids.get("doi", "").lower() or numeric_id("pmid", ids.get("pubmed")) or text_of(cited.find("Citation"))


FORMAT = Format("PubMed XML", recognises, read)
