from reciproca.community.database import Database


class Fetching(Database):
    pass
