"""One small, valid file of each format and kind of table, for the fuzz tests to damage."""

import json

ORCID = "0000-0002-1825-0097"

WORK = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.1000/a",
    "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/1"},
    "title": "On <i>engines</i>",
    "type": "article",
    "publication_year": 2020,
    "primary_location": {"source": {"display_name": "Mind"}},
    "authorships": [
        {
            "author": {"id": "https://openalex.org/A1", "display_name": "Ada Lovelace", "orcid": ORCID},
            "institutions": [{"display_name": "University of London"}],
            "raw_author_name": "A. Lovelace",
        }
    ],
    "abstract_inverted_index": {"It": [0], "works": [1]},
    "referenced_works": ["https://openalex.org/W2"],
}
AMINER_PAPER = {
    "id": 1,
    "title": "On engines",
    "authors": [{"name": "Ada Lovelace", "id": 7, "org": "London"}, "Alan Turing"],
    "venue": {"raw": "Mind"},
    "year": 2020,
    "n_citation": 3,
    "references": [2],
    "indexed_abstract": {"InvertedIndex": {"It": [0]}},
}

TABLES = {
    "contacts": "source,target,time,kind,rating,type\nAda,Alan;7,2024-01-31 14:05,contact,1,undirected\n"
    '7,"Wu, B <b@example.org>",31/01/2024,decline,-1,\n',
    "dated contacts": "from;to;date;time\n1;2;2024-01-31;14:05\n2;1;2024-02-01;\n",
    "conflicts": "first,second,reason\nAda,Alan,advisor\n",
    "people": "name,id,orcid,scopus_id,email,institution,member,interests,capacity,time\n"
    f'Ada Lovelace,7,{ORCID},5719,ada@example.org,"Maths, University of London",yes,engines; looms,3,2020\n',
    "split names": "surname\tgiven_name\tmiddle_name\tid\nLovelace\tAda\tK.\t7\n",
    "grants": "holder,level,id,title,year\nAda;Alan,national,,Engines,2020\n",
    "papers": "title,authors,id,doi,year,venue,affiliations,references\n"
    "On engines,Ada Lovelace;Alan Turing,1,10.1000/a,2020,Mind,London;Yale,2;10.1000/b\n",
    "papers by author": 'title,author,doi,affiliation\nT,"Lovelace, A.",10.1000/a,London\nT,Alan Turing,10.1000/a,\n',
    "venue quartiles": "venue,quartile\nMind,Q1\n",
    "questions": 'id,title,body,tags,asker,time,score,closed,accepted_answer_id\n1,Why?,"a\n""b""",x;y,7,2024,3,no,2\n',
    "answers": "id,question,answerer,body,time,score,accepted\n2,1,Ada Lovelace,Because,1706709900,-2,yes\n",
    "reactions": "question,user,kind,time\n1,7,view,2024-01-31\n",
    "Scopus": "Authors,Author full names,Author(s) ID,Title,Year,DOI,Affiliations,Authors with affiliations,"
    'References,EID\nLovelace A.; Turing A.,"Lovelace, Ada (1); Turing, Alan (2)",1; 2,On engines,2020,10.1000/a,'
    '"Maths, London; Yale","Lovelace A., Maths, London, Yale; Turing A., Yale",Notes (1843); Mind,2-s2.0-1\n',
    "PubMed table": 'PMID,Title,Authors,Journal/Book,Publication Year,DOI\n1,On engines,"Ng A, Wu B.",Mind,2020,\n',
    "vispubdata": "Conference,Year,Title,DOI,AuthorNames-Deduped,AuthorAffiliation,InternalReferences\n"
    "Vis,2020,On engines,10.1000/a,Ada Lovelace;Wei Chen 0001,London;Yale,10.1000/b\n",
    "Web of Science table": "Authors,Article Title,Addresses,ORCIDs,UT (Unique WOS ID)\n"
    f'"Lovelace, A",On engines,"[Lovelace, A] London","Lovelace, Ada/{ORCID}",WOS:000000000000001\n',
    "posts": "Id,PostTypeId,CreationDate,ParentId,OwnerUserId,Title,Tags,Score,ClosedDate,DisplayName,Reputation\n"
    "1,1,2020-01-01T10:00:00,,5,Why?,<a><b>,1,2020-01-02 10:00,Ada,9\n2,2,2020-01-01T11:00:00,1,7,,,2,,Alan,1\n",
    "votes": "Id,PostId,VoteTypeId,CreationDate,UserId\n1,2,2,2020-01-02,\n2,1,5,2020-01-02,7\n",
    "comments": "PostId,UserId,CreationDate\n1,7,2020-01-02\n",
    "badges": "Id,UserId,Name,Date,Class\n1,7,Teacher,2020-01-02,3\n",
    "users": "Id,DisplayName,Reputation,CreationDate,Views\n7,Alan,10,2019-01-01,4\n",
}

TEXTS = TABLES | {
    "edge list": "% sym\n1 2 1 1289241911\n2 3 -1 1289241912\n",
    "BibTeX": '@string{m = "Mind"}\n@article{a,\n title = {On {\\"E}ngines $x^2$ \\emph{now}},\n'
    " author = {Lovelace, Jr., Ada and A. M. Turing and others},\n journal = m # { II},\n crossref = {v},\n"
    " doi = {10.1000/a},\n source = {Scopus},\n affiliations = {London},\n references = {Notes; Mind}\n}\n"
    "@proceedings{v, title = {Volume}, year = 2020}\n",
    "RIS": "TY  - JOUR\nTI  - On engines\nAU  - Lovelace, A.K.\nAU  - Turing AM\nAD  - London, ada@example.org\n"
    "PY  - 2020\nDO  - 10.1000/a\nDB  - Scopus\nN1  - References: Notes; Mind\nER  - \n",
    "PubMed": f"PMID- 1\nTI  - On\n      engines\nFAU - Lovelace, Ada\nAU  - Lovelace A\nAUID- ORCID: {ORCID}\n"
    "AD  - London. ada@example.org\nDP  - 2020 Jan\nLID - 10.1000/a [doi]\n",
    "PubMed XML": "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>On <i>it</i>"
    "</ArticleTitle><AuthorList><Author><LastName>Lovelace</LastName><ForeName>Ada</ForeName><Affiliation>London"
    '</Affiliation></Author></AuthorList></Article></MedlineCitation><Reference><ArticleId IdType="pubmed">2'
    "</ArticleId></Reference></PubmedArticle></PubmedArticleSet>",
    "DBLP": '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE dblp SYSTEM "dblp.dtd">\n<dblp><person><author pid="1">'
    'Ada</author><note type="affiliation">London</note></person><article key="j/a"><author pid="1">Zo&euml; 0001'
    "</author><title>On engines</title><year>2020</year><cite>j/b</cite></article></dblp>",
    "Web of Science": "FN Clarivate\nPT J\nAU Lovelace, A\n   Turing, AM\nAF Lovelace, Ada\n   Turing, Alan M.\n"
    "TI On engines\nC1 [Lovelace, Ada] London.\nRP Turing, AM (corresponding author), Yale.\nRI Turing, Alan/A-1\n"
    "CR Notes, 1843, DOI 10.1000/b\nPY 2020\nUT WOS:000000000000001\nER\nEF\n",
    "Web of Science tabbed": 'PT\tAU\tTI\tC1\tPY\tUT\nJ\tLovelace, A\t"On ""it"""\tLondon\t2020\tWOS:000000000000001\n',
    "OpenAlex": json.dumps({"results": [WORK]}) + "\n" + json.dumps(WORK) + "\n",
    "AMiner JSON": json.dumps([AMINER_PAPER], indent=1),
    "AMiner papers": "#index 1\n#* Engines\n#@ Ada Lovelace;Alan Turing\n#o London;-\n#t 2020\n#c Mind\n#% 2\n#! It\n",
    "AMiner authors": "#index 7\n#n Ada Lovelace\n#a London\n#t engines;looms\n",
    "AMiner co-authors": "#7\t8\t3\n#8\t9\t1\n",
    "posts as XML": '<?xml version="1.0"?>\n<posts>\n<row Id="1" PostTypeId="1" CreationDate="2020-01-01T10:00:00.5" '
    'OwnerUserId="5" Title="Why?" Tags="|a|" Score="1" AcceptedAnswerId="2"/>\n<row Id="2" PostTypeId="2" ParentId="1" '
    'CreationDate="2020-01-01T11:00:00" OwnerUserId="7"/>\n</posts>',
}

# Pieces that mean something to one reader or another.
PIECES = [
    *"\"',;|\t\n\r {}[]()<>&#%$@\\/=:.-_~*!0\0",
    *("\ufeff", "\u200b", "\u0301", "\u2028", "\x85", "\x1b[1m", "ß", "İ", "²", "١٢", "１２", "李", "😀"),
    *("-1", "0.5", "1e400", "1e+30", "1e18", "9" * 20, "9" * 400, "2147483648", "NaN", "inf", "1.034", "1,034"),
    *("0000-00-00", "9999-12-31", "31/02/2024", "١/٢/٢٠٢٤", "24:61", "+25:00", "null", "true", "n/a", "#REF!"),
    *("&amp;", "&#0;", "&#xD800;", "&#99999999;", "\\ud800", "\\u0000", "<i>", "</", "<![CDATA[", "\\frac", "\\begin{"),
    *(" and ", ", Jr.", "A.-", "et al.", "a@b.c", ORCID, "10.1000/a", "site:", "scopus:", "paper-"),
]
