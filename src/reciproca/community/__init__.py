"""The public Python API. Each module adds one family of methods to `Community`."""

from reciproca.community.contacting import Contacting
from reciproca.community.demo import Demo
from reciproca.community.evaluating import Evaluating
from reciproca.community.expertise import Expertise
from reciproca.community.experts import Experts
from reciproca.community.exploring import Exploring
from reciproca.community.fetching import Fetching
from reciproca.community.importing import Importing
from reciproca.community.matching import Matching
from reciproca.community.membership import Membership
from reciproca.community.moving import Moving
from reciproca.community.peers import Peers
from reciproca.community.people import People


class Community(
    Matching,
    Membership,
    Contacting,
    Demo,
    Fetching,
    Importing,
    Peers,
    Experts,
    Evaluating,
    Expertise,
    People,
    Exploring,
    Moving,
):
    """A database of people, with everything that can be asked of it.

    >>> with Community("reciproca-db") as community:  # doctest: +SKIP
    ...     community.import_files("papers.csv")
    ...     community.recommend("Ada Lovelace", k=5)

    Methods that return rows return polars data frames. One object may be shared between threads.
    """
