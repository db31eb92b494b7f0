from reciproca.community.database import Database


class Membership(Database):
    pass
