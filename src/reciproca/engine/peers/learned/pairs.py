"""From the kernel's measures to the signals about each pair."""

import numpy as np

from reciproca.engine.arrays import Positions, Scores
from reciproca.engine.peers.learned.core import predicted_links
from reciproca.engine.peers.learned.evidence import Evidence

# A chance of arriving below this is as good as none.
NEGLIGIBLE_CHANCE = np.float32(3e-4)


def pair_signals(evidence: Evidence, measures: Scores, people: Positions, candidates: Positions) -> dict[str, Scores]:
    """By name, askers × slots. Most are 0 for a pair with nothing in common."""
    walks = len(evidence.walk_names)
    chances, cosines = measures[:walks], measures[walks:]
    signals = dict(zip(evidence.walk_names.tolist(), _evidence_of(chances), strict=True))
    signals |= zip([*evidence.profile_names.tolist(), *evidence.vector_names.tolist()], cosines, strict=True)
    # People meet in one way or another, which a sum of logarithms cannot say.
    any_way = chances.mean(axis=0)
    signals["any way"] = _evidence_of(any_way)
    signals["any way or chance"] = _evidence_of(any_way + evidence.liveliness.take(candidates))
    ties = signals["lasting ties"]
    signals["lasting ties²"] = ties * ties / 4
    for name in ("words", "address"):
        if name in signals:
            signals[f"√{name}"] = np.sqrt(signals[name])
    if "institution" in signals:
        signals["ties within an institution"] = ties * signals["institution"] / 4
    return signals | _with_history(evidence, signals, people, candidates)


def _with_history(
    evidence: Evidence, signals: dict[str, Scores], people: Positions, candidates: Positions
) -> dict[str, Scores]:
    """Signals that need the asker's own record. A newcomer's weights ignore them, so any row will do for one."""
    people = np.minimum(people, len(evidence.liveliness) - 1)
    degree, tenure = evidence.standing_in("degree"), evidence.standing_in("tenure")
    experience = (degree[people, None] - 3) / 2
    places = evidence.core_places.take(candidates)
    return {
        "regression": predicted_links(evidence.core_links[people], evidence.core_weights, places),
        "ties, if experienced": signals.get("recent ties", signals["lasting ties"]) * experience,
        "circle, if experienced": signals["circle"] * experience,
        "degree, if experienced": (degree.take(candidates) - 3) * experience,
        "generation gap": np.abs(tenure.take(candidates) - tenure[people, None]),
    }


def _evidence_of(chances: Scores) -> Scores:
    return np.log(chances / NEGLIGIBLE_CHANCE + 1)
