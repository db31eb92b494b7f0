from reciproca.community.database import Database


class Exploring(Database):
    pass
