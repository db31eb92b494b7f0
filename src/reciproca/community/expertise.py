"""How well the papers' expert models do, by each paper's own protocol."""

from reciproca.community.database import Database


class Expertise(Database):
    pass
