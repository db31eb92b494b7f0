"""From the kernel's measures to the signals about each pair."""

import numpy as np

from reciproca.engine.arrays import Positions, Scores
from reciproca.engine.peers.learned.evidence import Evidence

# A chance of arriving below this is as good as none.
NEGLIGIBLE_CHANCE = np.float32(3e-4)


def pair_signals(evidence: Evidence, measures: Scores, own: Scores, candidates: Positions) -> dict[str, Scores]:
    """By name, askers × slots. `own` is the askers' standing. Each is 0 for a pair with nothing in common."""
    walks = len(evidence.walk_names)
    chances, cosines = measures[:walks], measures[walks:]
    signals = dict(zip(evidence.walk_names.tolist(), _evidence_of(chances), strict=True))
    signals |= zip([*evidence.profile_names.tolist(), *evidence.vector_names.tolist()], cosines, strict=True)
    signals["any way"] = _evidence_of(chances.mean(axis=0))
    signals["any way or chance"] = _evidence_of(chances.mean(axis=0) + evidence.liveliness[candidates])
    ties = signals["lasting ties"]
    signals["lasting ties²"] = ties * ties / 4
    for name in ("words", "address"):
        if name in signals:
            signals[f"√{name}"] = np.sqrt(signals[name])
    if "institution" in signals:
        signals["ties within an institution"] = ties * signals["institution"] / 4
    names = evidence.standing_names.tolist()
    degree, tenure = names.index("degree"), names.index("tenure")
    experience = (own[:, degree, None] - 3) / 2
    signals["recent ties, if experienced"] = signals["recent ties"] * experience
    signals["circle, if experienced"] = signals["circle"] * experience
    signals["degree, if experienced"] = (evidence.standing[:, degree][candidates] - 3) * experience
    signals["generation gap"] = np.abs(evidence.standing[:, tenure][candidates] - own[:, tenure, None])
    return signals


def _evidence_of(chances: Scores) -> Scores:
    return np.log(chances / NEGLIGIBLE_CHANCE + 1)
