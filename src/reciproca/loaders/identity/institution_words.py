"""The words of affiliations. Unless said otherwise, they are folded: lower-case, and without accents."""


def _meanings(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: word for word, others in spellings.items() for spelling in others.split()}


# Abbreviations, translations and misspellings, by the words that they stand for.
SYNONYMS = _meanings(
    {
        "university": "univ uni universitat universitaet universite universidad universidade universita "
        "universiteit universitet universitetet universiti universitas uniwersytet univerzita universitatea "
        "universites universitesi yliopisto rijksuniversiteit",
        "technology": "tech technol technical technische technischen technological technique tecnica tecnologia",
        "technology university": "tu",
        "polytechnic": "polytech polytechnique politecnico politecnica polytechnical politechnika",
        "institute": "inst institut instituto istituto instituut",
        "department": "dept dep departement departamento dipartimento abteilung fachbereich lehrstuhl",
        "faculty": "fac faculte facultad faculdade fakultat",
        "school": "sch",
        "college": "coll",
        "division": "div",
        "center": "ctr centre centro centrum zentrum",
        "laboratory": "lab labs laboratories laboratoire laboratorio",
        "hospital": "hosp hopital",
        "academy": "acad academia",
        "national": "natl nat nacional nationale nazionale",
        "science": "sci sciences",
        "medical": "med medicine medizinische",
        "research": "res",
        "group": "grp",
        "museum": "mus",
        "history": "hist",
        "agricultural": "agr agric",
        "federal": "fed",
        "free": "freie",
        "catholic": "katholieke catholique catolica",
        "saint": "st",
        "california": "calif",
        "pennsylvania": "penn",
        "university california": "uc",
        "university california los angeles": "ucla",
        "university california san diego": "ucsd",
        "university north carolina": "unc",
        "university massachusetts": "umass",
        "state university new york": "suny",
        "massachusetts institute technology": "mit",
        "california institute technology": "caltech",
        "catholic university": "ku",
        "vienna": "wien",
        "munich": "munchen muenchen",
        "cologne": "koln koeln",
        "rome": "roma",
        "milan": "milano",
        "lisbon": "lisboa",
        "geneva": "geneve",
        "": "the of for and de del della di degli studi da do du des der fur fuer zu la le et y voor en "
        "inc incorporated corp corporation co company ltd limited llc gmbh ag",
    }
)

COUNTRIES = (
    "usa|us|u s a|united states|united states america|uk|u k|united kingdom|england|scotland|china|p r china"
    "|pr china|peoples r china|germany|france|italy|spain|portugal|austria|switzerland|netherlands|belgium|sweden"
    "|norway|denmark|finland|poland|czech republic|ireland|greece|russia|turkey|israel|india|japan|korea"
    "|south korea|taiwan|singapore|australia|new zealand|canada|brazil|mexico|argentina|chile|saudi arabia"
)

# An "and" between two institutions, rather than inside the name of one. These see the text as written.
JOINTS = (
    rf"(?-u:\b)((?i-u:{COUNTRIES}|university|inc\.?)|[A-Z]{{3,}}) (?:and|&) ([^ ]{{2}})",
    r"(Univ[^,;]*?) (?:and|&) ((?:the )?(?:Dep|School|Cent|(?:[A-Z][a-z]+ )?(?:Institut|Hochschule|Research)))",
    r"([^,;]) (?:and|&) ((?:the )?Univ)",
)

NOWHERE = rf"^({COUNTRIES}|[0-9 ]*|independent( researcher| scholar)?|unaffiliated|freelance|retired|none|n a|unknown)$"
GENERIC = (
    r"^(university|technology|institute|state|medical|college|center|hospital|school|research|eth|city|national| )+$"
)
UNIVERSITY = (
    r"(^| )(university|polytechnic|hochschule|ecole|eth|epfl|institute( [a-z]+)? technology)( |$)|. college( |$)"
)
UNIT = r"^(department|faculty|school|college|division|section|chair|program)( |$)| (department|faculty|division)$"
ORGANISATION = r"(^| )(institute|laboratory|center|hospital|academy|museum|research|agency|council|foundation)( |$)"

# The first group is the institution, and the rest one of its parts.
OWN_UNIT = (
    r"^(.+ university|university [a-z ]+?) "
    r"(school|department|faculty|medical (center|school)|hospital|museum|library|center|laboratory|system)( .*)?$"
)
UNIT_IN_FRONT = r"^(?:department|school|faculty) .+? (university [a-z ]+|[a-z]+(?: state)? university)$"
PROFESSIONAL_SCHOOL = r"^([a-z]+) (medical|business|law) school$"
COMPANY = r"^([a-z]+)( (research|laboratory|group))+$"

OTHER_NAMES = {
    "eidgenossische technology hochschule": "eth zurich",
    "eidgenossische technology hochschule zurich": "eth zurich",
    "swiss federal institute technology zurich": "eth zurich",
    "ecole polytechnic federale lausanne": "epfl",
    "state university new york stony brook": "stony brook university",
    "state university new york buffalo": "university buffalo",
    "virginia polytechnic institute state university": "virginia institute technology",
}

# Universities of one name whose campuses are separate institutions. The first is meant where none is named.
CAMPUSES = {
    "university california": "|berkeley|davis|irvine|los angeles|merced|riverside|san diego|san francisco"
    "|santa barbara|santa cruz",
    "state university new york": "|albany|binghamton|buffalo|stony brook",
    "university alabama": "tuscaloosa|birmingham|huntsville",
    "university colorado": "boulder|colorado springs|denver",
    "university illinois": "urbana champaign|chicago|springfield",
    "university maryland": "college park|baltimore county|baltimore",
    "university massachusetts": "amherst|boston|dartmouth|lowell",
    "university michigan": "ann arbor|dearborn|flint",
    "university minnesota": "twin cities|duluth",
    "university missouri": "columbia|kansas city|saint louis",
    "university nebraska": "lincoln|omaha",
    "university north carolina": "chapel hill|charlotte|greensboro|wilmington",
    "university texas": "austin|arlington|dallas|el paso|san antonio",
    "university wisconsin": "madison|milwaukee",
}

# "Oxford University" is the University of Oxford, but with these names the order tells two universities apart.
ORDER_MATTERS = r"^(washington|miami|york|victoria|newcastle) university$"
