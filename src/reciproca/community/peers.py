from reciproca.community.database import Database


class Peers(Database):
    pass
