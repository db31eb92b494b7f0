"""Every signal that the learned model weighs, with its group and its weight before any history is seen.

The priors are a pooled fit to the early years of public contact logs and libraries; see docs/peer-models.md.
"""

from typing import Literal

from reciproca.engine.ranker import Signal

# How far history may move a weight: on a logarithm, and on a value that stays within ±1.
_LOG, _UNIT = 0.15, 0.75

PRIORS = {}
_GROUPS: dict[str, dict[str, float]] = {
    "network": {
        "lasting ties": _LOG,
        "lasting ties²": _LOG,
        "recent ties": _LOG,
        "recent ties, if experienced": _LOG,
        "strong ties": _LOG,
        "same letters": _LOG,
        "any way": _LOG,
        "any way or chance": _LOG,
    },
    "taste": {"taste": _LOG, "attraction": _LOG, "their recent ties": _LOG, "their lasting ties": _LOG},
    "circles": {"circle": _UNIT, "side": _UNIT, "circle, if experienced": _UNIT},
    "topics": {"words": _UNIT, "√words": _UNIT, "keywords": _LOG, "themes": _UNIT, "circle's themes": _UNIT},
    "venues": {"venues": _UNIT},
    "citations": {"you cite": _LOG, "cites you": _LOG, "same references": _LOG},
    "institutions": {
        "institution": _LOG,
        "co-authors' institutions": _LOG,
        "their co-authors' institutions": _LOG,
        "address": _UNIT,
        "√address": _UNIT,
        "ties within an institution": _LOG,
    },
    "activity": {
        "silence": _UNIT,
        "log silence": _LOG,
        **{
            f"{a} {b}": _LOG
            for a in ("approaches", "approached", "new peers", "writes")
            for b in ("now", "lately", "this season", "this era")
        },
        "papers this season": _LOG,
        "papers this era": _LOG,
        "papers": _LOG,
        "first author": _LOG,
        "last author": _LOG,
        "team size": _LOG,
        "degree": _LOG,
        "degree²": _LOG,
    },
    "openness": {"answers": _LOG, "is answered": _LOG},
    "seniority": {"tenure": _UNIT, "log tenure": _LOG, "generation gap": _UNIT, "degree, if experienced": _LOG},
}
SIGNALS = {
    name: Signal(name, group, PRIORS.get(name, 0), leeway)
    for group, signals in _GROUPS.items()
    for name, leeway in signals.items()
}

Group = Literal[
    "network", "taste", "circles", "topics", "venues", "citations", "institutions", "activity", "openness", "seniority"
]
MIRRORS = {"taste": "attraction", "attraction": "taste", "you cite": "cites you", "cites you": "you cite"}
NEWCOMER_WEIGHTS = {"√words": 8.0, "themes": 2.0, "institution": 0.1}
