from reciproca.community.database import Database


class Experts(Database):
    pass
