"""Why the router chose someone, in words: the groups of signals that raised their score, strongest first."""

from collections.abc import Mapping

import numpy as np

from reciproca.engine.arrays import Array, Positions, Scores

# A group is worth naming if it made the person a tenth more likely.
NOTABLE_LIFT = 0.1


def reasons(lifts: Mapping[str, Scores], records: Array, answers: Positions, papers: Positions) -> list[str]:
    """A text for each row. What someone viewed is private, so it is never said."""
    strengths, groups = np.stack(list(lifts.values()), axis=1), list(lifts)
    orders = np.argsort(-strengths, axis=1, kind="stable").tolist()
    notable = (strengths > NOTABLE_LIFT).sum(axis=1)
    answered, wrote = (np.count_nonzero(works >= 0, axis=1) for works in (answers, papers))
    texts = []
    for row, (total, lately, accepted) in enumerate(records.tolist()):
        phrases = {
            "topic": answered[row] and "answered similar questions",
            "papers": wrote[row] and "wrote on this subject",
            "activity": lately and f"{_answers(lately)} in the site's last 30 days",
            "quality": accepted and f"{accepted} of {_answers(total)} accepted",
            "asker": "has answered this asker before",
            "hour": "often answers at this hour",
        }
        said = "; ".join(filter(None, (phrases[groups[group]] for group in orders[row][: notable[row]])))
        texts.append(said or (f"{_answers(total)} in all" if total else "has not answered yet"))
    return texts


def _answers(count: int) -> str:
    return f"{count:,} answer{'s' * (count != 1)}"
