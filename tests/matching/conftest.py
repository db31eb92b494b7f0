import pytest

PAPERS = """id,title,year,authors,affiliations
p1,Volume rendering of medical scans,2022,Ada Lovelace;Bo Müller,Turing University;Hopper University
p2,Transfer functions for volume rendering,2021,Cy Young,Noether University
p3,Volume rendering on graphics cards,2010,Ada Lovelace;Di Prince,Turing University;Curie University
p4,Graph layout by stress,2022,Eve Adams;Flo Rida,Turing University;Gauss University
p5,Edge bundling for graph layout,2020,Gus Grissom,Euler University
p6,Graph layout of trees,2019,Wei Chen 0001,Fermat University
p7,Volume rendering of clouds,2019,Wei Chen 0002,Pascal University
"""


@pytest.fixture
def library(community, write):
    """Nine invented authors on two subjects."""
    community.import_files(write("papers.csv", PAPERS))
    return community
