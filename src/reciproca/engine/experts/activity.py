"""Who is still around, and how well they answer: the signals that do not depend on a question's subject."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, Scores, places_in
from reciproca.engine.snapshot import Snapshot

DAY = 86_400

# Days from the last known answer to the question. The staler the history, the less a recent burst says.
HORIZONS = np.array([0, 3, 10, 30, 100, 300, 1000])


def credited_answers(snapshot: Snapshot, candidates: Positions, start: int = 0) -> pl.DataFrame:
    """Answers with an author, from row `start`: with row, who (a place in `candidates`), asker and asked_time."""
    answers = snapshot.answers.with_row_index("row")[start:].drop_nulls("person")
    asked = snapshot.questions.select("person", "time")[answers["question"]]
    who = places_in(candidates, answers["person"].to_numpy())
    return answers.with_columns(who=who, asker=asked["person"], asked_time=asked["time"])


class Activity:
    """`signals` holds, by name, an array over candidates, or over `HORIZONS` × candidates."""

    def __init__(self, snapshot: Snapshot, candidates: Positions) -> None:
        self._candidates = candidates
        self._answers = answers = credited_answers(snapshot, candidates)
        self._who = answers["who"].to_numpy()
        times = answers["time"].drop_nulls().to_numpy()
        self._start, self.now = (float(times.min()), float(times.max())) if len(times) else (0.0, 0.0)
        self._age = self._days_ago(answers["time"])
        signals = self._presence(snapshot) | self._quality()
        self.signals = {name: values.astype(np.float32) for name, values in signals.items()}
        lately = answers["time"].is_not_null().to_numpy() & (self._age <= 30)
        counted = (1, lately, answers["accepted"].to_numpy())
        self.records = np.stack([self._total(which) for which in counted], axis=1).astype(np.int64)
        """By candidate: their answers in all, in the last 30 days, and accepted."""

    def at(self, values: Array, times: pl.Series, places: Positions | None = None) -> Scores:
        """A signal for questions × candidates, or × `places`. An undated question comes right after the history."""
        if values.ndim == 1:
            return values[places]
        days = np.nan_to_num(times.to_numpy() - self.now).clip(min=0) / DAY
        position = np.interp(np.log1p(days), np.log1p(HORIZONS), np.arange(len(HORIZONS)))
        below = np.minimum(position.astype(np.int32), len(HORIZONS) - 2)
        low, high = (values[row] if places is None else values[row[:, None], places] for row in (below, below + 1))
        return low + (position - below).astype(np.float32)[:, None] * (high - low)

    def _presence(self, snapshot: Snapshot) -> dict[str, Array]:
        answers, age, ahead = self._answers, self._age, HORIZONS[:, None]
        # Answering oneself, or a question long after it was asked, does not show that someone watches the site.
        delay = ((answers["time"] - answers["asked_time"]) / DAY).fill_null(0).clip(0).to_numpy()
        own = (answers["person"] == answers["asker"]).fill_null(False).to_numpy()
        watch = np.where(own, 0.1, 1) / np.sqrt(1 + delay / 7)
        # Counted in answers, time runs at the site's own pace.
        since = np.searchsorted(np.sort(age), age)
        oldest = (self.now - self._start) / DAY
        last = self._least(self._who, age, oldest)
        first = np.maximum(-self._least(self._who, -age, 0), last)
        askers, asked_age = self._deeds(snapshot.questions)
        reactors, reacted_age = self._deeds(snapshot.reactions)
        seen = np.minimum(last, self._least(askers, asked_age, oldest))
        size = len(self._candidates)
        return {
            "recent": np.log(self._total(watch * 0.5 ** (since / (0.1 * max(len(age), 1)))) + 0.1),
            "lately": np.log(self._total(watch * 0.5 ** (since / (0.02 * max(len(age), 1)))) + 0.1),
            "latest": np.log(self._total(0.5 ** (since / 15)) + 0.1),
            "momentum": np.log(
                [self._total(watch * (age + h + 1) ** -1.5) + 0.01 * (oldest + h + 1) ** -1.5 for h in HORIZONS]
            ),
            "pace": np.log((self._total(watch) + 0.01) / (first + 7)),
            "absence": np.log1p((last + ahead) / (first - last + 3)),
            "unseen": np.log1p(seen + ahead),
            "silence": np.log1p(last + ahead),
            "visitor": first - last < 3,
            "survival": self._log_rate(first, last),
            "asks": np.log1p(np.bincount(askers, minlength=size)),
            "reacts": np.log1p(3 * np.bincount(reactors, 0.5 ** (reacted_age / 30), size)),
        }

    def _log_rate(self, first: Array, last: Array) -> Array:
        """Active days to come, per day, by the BG/NBD model of customers who leave without notice."""
        days = np.unique(self._who.astype(np.int64) << 32 | self._age.astype(np.int64)) >> 32
        returns = (np.bincount(days, minlength=len(self._candidates)) - 1).clip(min=0)
        log_odds_gone = (0.4 + returns) * np.log((8 + first) / (8 + first - last)) - np.log(2.5 + returns)
        return np.log((0.4 + returns) / (8 + first)) - np.logaddexp(0, log_odds_gone).clip(max=6)

    def _quality(self) -> dict[str, Array]:
        answers = self._answers
        return {
            "accepted": 3 * self._above_average(answers["accepted"].cast(pl.Float64)),
            "votes": self._above_average(answers["score"].arcsinh()),
            "length": self._above_average((answers["body"].str.len_bytes() + 50).log()),
        }

    def _above_average(self, values: pl.Series) -> Array:
        """Each person's mean over the site's, recent answers counting most, after three average answers."""
        weights = 0.5 ** (self._age / 365) * values.is_not_null().to_numpy()
        known = values.fill_null(0).to_numpy()
        average = weights @ known / max(weights.sum(), 1e-30)
        return self._total(weights * (known - average)) / (self._total(weights) + 3)

    def _deeds(self, events: pl.DataFrame) -> tuple[Array, Array]:
        """Which candidate did each, and how many days ago."""
        who = places_in(self._candidates, events["person"].fill_null(-1).to_numpy())
        return who[who >= 0], self._days_ago(events["time"])[who >= 0]

    def _days_ago(self, times: pl.Series) -> Array:
        return (self.now - times.fill_null(self._start).to_numpy()).clip(min=0) / DAY

    def _total(self, values: Array | float) -> Array:
        return np.bincount(self._who, np.broadcast_to(values, self._who.shape), len(self._candidates))

    def _least(self, who: Array, values: Array, most: float) -> Array:
        least = np.full(len(self._candidates), most, np.float64)
        np.minimum.at(least, who, values)
        return least
