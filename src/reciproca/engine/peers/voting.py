"""The kernel behind the collaborative models: similar people vote for their own contacts.

    similarity(u, w) = (left[u] · right[:, w]) ÷ (size[u] + size[w])
    score(u, v)      = Σ similarity(u, w) · votes[w, v], over the people w most similar to u

Both products and the cut to k happen in one pass per person, so no people × people result is ever held.
"""

from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Positions, Rows, Scores, Sparse
from reciproca.engine.eligibility import NOBODY, Ranking, Rules, admitted_keys
from reciproca.engine.kernels import Totals, add_rows, clear, kernel, kernel_part, largest, pack, ranked, row_of, unpack


class Voting(NamedTuple):
    left: Rows
    right: Rows
    size: Scores
    votes: Rows
    voters: int

    @classmethod
    def of(cls, left: Sparse, right: Sparse, size: Scores, votes: Sparse, voters: int | str) -> "Voting":
        limit = voters if isinstance(voters, int) else len(size)
        return cls(Rows.of(left), Rows.of(right), size.astype(np.float32), Rows.of(votes), min(limit, len(size)))

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        ranking = Ranking.empty(len(people), k)
        _best(self, people, rules, Totals.over(len(self.size)), ranking)
        return ranking

    def scores(self, people: Positions, candidates: Positions) -> Scores:
        """For each person, the scores of a row of candidates."""
        return _scores(self, people, candidates, Totals.over(len(self.size)))


@kernel_part
def tally_votes(voting: Voting, person: int, totals: Totals) -> int:
    """Leave every candidate's score in `totals`, and return how many there are."""
    sums, keys, size = totals.sums, totals.keys, voting.size
    features, weights = row_of(voting.left, person)
    count = add_rows(totals, 0, voting.right, features, weights)
    sums[person] = 0
    found = np.uint64(0)
    for other in totals.touched[:count]:
        keys[found] = pack(sums[other] / (size[person] + size[other]), other)
        found += np.uint64(other != person)
        sums[other] = 0
    nearest = largest(keys[:found], voting.voters)
    voters, similarities = np.empty(len(nearest), np.uint32), np.empty(len(nearest), np.float32)
    unpack(nearest, voters, similarities)
    return add_rows(totals, 0, voting.votes, voters, similarities)


@kernel
def _best(voting: Voting, people: Positions, rules: Rules, totals: Totals, ranking: Ranking) -> None:
    for i, person in enumerate(people):
        keys = admitted_keys(rules, person, totals, tally_votes(voting, person, totals))
        unpack(ranked(keys, ranking.people.shape[1]), ranking.people[i], ranking.scores[i])


@kernel
def _scores(voting: Voting, people: Positions, candidates: Positions, totals: Totals) -> Scores:
    scores = np.zeros(candidates.shape, np.float32)
    for i, person in enumerate(people):
        count = tally_votes(voting, person, totals)
        for j, candidate in enumerate(candidates[i]):
            if candidate != NOBODY:
                scores[i, j] = totals.sums[candidate]
        clear(totals, count)
    return scores
