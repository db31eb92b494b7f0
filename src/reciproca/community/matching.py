from reciproca.community.database import Database


class Matching(Database):
    pass
