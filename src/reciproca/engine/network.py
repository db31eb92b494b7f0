"""Who has been in touch with whom: initial and reciprocal contacts, from messages and joint papers."""

from functools import cached_property

import numpy as np
import polars as pl

from reciproca.engine.arrays import Sparse, binary, incidence, ratio, row_counts, summed, transposed, with_values

# Authors of a larger paper rarely all know each other, and their pairs would flood the network.
LARGEST_TEAM = 50

# The `occurrence` of a first message that a member sent through the service. Anyone may send one to anyone, so until
# it is answered it is no link: else its sender's next list would show whom the recipient is in touch with.
REQUEST = -1


class ContactNetwork:
    """People × people matrices of 0 and 1. A joint paper is a message each way at the paper's date."""

    def __init__(self, contacts: pl.DataFrame, wrote: Sparse, paper_times: pl.Series) -> None:
        self.contacts = _without_open_requests(contacts)
        self._wrote = wrote
        self._paper_times = paper_times

    @cached_property
    def coauthorships(self) -> pl.DataFrame:
        """sender, recipient, paper, time: each ordered pair of authors of each paper."""
        cells = self._wrote.tocoo()
        slots = pl.DataFrame({"sender": cells.row, "paper": cells.col}).cast(pl.Int32)
        slots = slots.filter(pl.len().over("paper") <= LARGEST_TEAM)
        pairs = slots.join(slots.rename({"sender": "recipient"}), on="paper", maintain_order="left_right")
        return pairs.filter(pl.col("sender") != pl.col("recipient")).select(
            "sender", "recipient", "paper", time=pl.lit(self._paper_times).gather(pl.col("paper"))
        )

    @cached_property
    def messages(self) -> pl.DataFrame:
        """sender, recipient, time: contacts and co-authorships alike."""
        parts = (self.contacts, self.coauthorships)
        return pl.concat([part.select("sender", "recipient", "time") for part in parts], rechunk=True)

    @cached_property
    def first_messages(self) -> pl.DataFrame:
        """sender, recipient, time, answered: one row for each initial contact.

        A mutual pair that is simultaneous or undated is an initial contact both ways.
        """
        senders, recipients = (self.messages[side].to_numpy().astype(np.int64) for side in ("sender", "recipient"))
        times = self.messages["time"].fill_null(-np.inf).to_numpy()
        # Sorted like this, a pair's messages one way are followed by those the other way.
        size = self._wrote.shape[0]
        ways = 2 * (np.minimum(senders, recipients) * size + np.maximum(senders, recipients)) + (senders > recipients)
        order = pl.Series(ways).arg_sort().to_numpy()
        starts = np.flatnonzero(np.diff(ways[order], prepend=-1))
        first, earliest = order[starts], np.minimum.reduceat(times[order], starts)
        reverse = (np.arange(len(first)) + 1 - 2 * (ways[first] & 1)).clip(0, len(first) - 1)
        answered = ways[first[reverse]] == ways[first] ^ 1
        is_reply = answered & (earliest > earliest[reverse]) & np.isfinite(earliest[reverse])
        rows = self.messages.select("sender", "recipient")[first]
        return rows.with_columns(time=pl.Series(earliest).replace(-np.inf, None), answered=answered).filter(~is_reply)

    @cached_property
    def sent(self) -> Sparse:
        """Row i wrote to column j, first or in reply."""
        return self.matrix(self.messages)

    @cached_property
    def received(self) -> Sparse:
        return transposed(self.sent)

    @cached_property
    def initial_contacts(self) -> Sparse:
        return self.matrix(self.first_messages)

    @cached_property
    def reciprocal_contacts(self) -> Sparse:
        return self.sent * self.received

    @cached_property
    def in_touch(self) -> Sparse:
        """Either wrote to the other."""
        return binary(self.sent + self.received)

    @cached_property
    def joint_papers(self) -> Sparse:
        """How many papers each pair has written together."""
        pairs = self.coauthorships
        return summed(pairs["sender"], pairs["recipient"], np.ones(pairs.height), (self._wrote.shape[0],) * 2)

    @cached_property
    def coauthors(self) -> Sparse:
        return binary(self.joint_papers)

    @cached_property
    def large_teams(self) -> Sparse:
        """People × papers that have too many authors to count as contacts."""
        return self._wrote[:, np.flatnonzero(row_counts(transposed(self._wrote)) > LARGEST_TEAM)]

    def matrix(self, pairs: pl.DataFrame) -> Sparse:
        size = self._wrote.shape[0]
        return incidence(pairs["sender"], pairs["recipient"], (size, size))


def by_rarity(links: Sparse) -> Sparse:
    """Symmetric links, each valued 1 ÷ log(its column's degree), as Adamic-Adar counts a go-between."""
    return with_values(links, ratio(1, np.log(row_counts(links)[links.indices])))


def _without_open_requests(contacts: pl.DataFrame) -> pl.DataFrame:
    if not (contacts["occurrence"] == REQUEST).any():
        return contacts
    replies = contacts.select(sender="recipient", recipient="sender", answered=True).unique()
    marked = contacts.join(replies, on=["sender", "recipient"], how="left", maintain_order="left")
    return marked.filter(pl.col("answered") | (pl.col("occurrence") != REQUEST)).drop("answered")
