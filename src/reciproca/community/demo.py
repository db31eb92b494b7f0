"""The demo's database."""

from reciproca.community.database import LIVE_SOURCE
from reciproca.community.importing import Importing
from reciproca.errors import InputError

DEMO_SOURCE = "generated-demo"


class Demo(Importing):
    def build_demo(self) -> None:
        """Fill a new database with a generated community. One that holds anything else is left alone."""
        from reciproca.loaders.generated import generated_community

        self._store(create=True)
        if set(self.sources()["source"]) - {DEMO_SOURCE, LIVE_SOURCE}:
            raise InputError(
                "That database holds other data, and the demo would mix with it. Name a new one with --db."
            )
        self.import_files(*generated_community().values(), source=DEMO_SOURCE)
