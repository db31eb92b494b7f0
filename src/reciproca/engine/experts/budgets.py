"""Share a batch of questions out, so that nobody is asked more than their weekly budget."""

import heapq
from itertools import product

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions
from reciproca.engine.eligibility import NOBODY, Ranking
from reciproca.engine.experts.ranking import ExpertCrew, ranked_by
from reciproca.engine.kernels import kernel, kernel_part
from reciproca.engine.snapshot import Snapshot

WEEK = 7 * 86_400
MOST_RESERVES = 500
# Questions tend to want the same people. If all competed at once, each would be scored again and again.
QUESTIONS_PER_TURN = 2000


def budgets_left(snapshot: Snapshot, now: float, default: int) -> Array:
    """By person: their capacity, or else the default, less their invitations of the last seven days."""
    invited = snapshot.invitations.filter(pl.col("time") > now - WEEK)["person"].to_numpy()
    return snapshot.people["capacity"].fill_null(default).to_numpy() - np.bincount(invited, minlength=snapshot.size)


def spread(crew: ExpertCrew, questions: pl.DataFrame, k: int, budgets: Array) -> Ranking:
    """Every question gets a first expert before any gets a second. A person goes where their score is highest."""
    left, depth = budgets.copy(), k + min(k * max(questions.height - 1, 0), MOST_RESERVES)

    def available(requests: Positions) -> Ranking:
        return ranked_by(crew, questions, depth, requests, among=left > 0)

    everyone = np.arange(questions.height, dtype=np.int32)
    lists, dealt, cursors = available(everyone), Ranking.empty(questions.height, k), np.zeros_like(everyone)
    for slot, turn in product(
        range(k), np.split(everyone, range(QUESTIONS_PER_TURN, len(everyone), QUESTIONS_PER_TURN))
    ):
        waiting = _deal(lists, cursors, turn, left, dealt, slot)
        while len(waiting):
            lists.people[waiting], lists.scores[waiting] = available(waiting)
            cursors[waiting] = 0
            waiting = _deal(lists, cursors, waiting, left, dealt, slot)
    return dealt


@kernel
def _deal(lists: Ranking, cursors: Positions, waiting: Positions, left: Array, dealt: Ranking, slot: int) -> Positions:
    """Fill one slot of each waiting question. Returns those whose list ran out, though more people may exist."""
    offers = [(np.float32(-np.inf), question) for question in waiting]
    ran_out = np.zeros(len(cursors), np.bool_)
    while offers:
        offer, question = heapq.heappop(offers)
        people, place = lists.people[question], cursors[question]
        while (
            place < len(people) and people[place] != NOBODY and not _free(people[place], left, dealt.people[question])
        ):
            place += 1
        cursors[question] = place
        if place == len(people):
            ran_out[question] = True
        elif people[place] != NOBODY:
            score = lists.scores[question, place]
            if -offer > score:
                heapq.heappush(offers, (-score, question))
            else:
                dealt.people[question, slot], dealt.scores[question, slot] = people[place], score
                left[people[place]] -= 1
    return np.flatnonzero(ran_out).astype(np.int32)


@kernel_part
def _free(person: int, left: Array, taken: Positions) -> bool:
    return left[person] > 0 and person not in taken
