from reciproca.community.database import Database


class People(Database):
    pass
