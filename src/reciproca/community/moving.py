from reciproca.community.database import Database


class Moving(Database):
    pass
