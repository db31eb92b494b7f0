"""Every signal that the learned model weighs, by group, with its weight before any history is seen.

The priors come from one pooled fit to the early part of public contact logs and libraries. Those of topics and
citations are raised a little, since a small library has not much else. docs/peer-models.md describes the signals.
"""

from reciproca.engine.ranker import Signal

_PRIORS = {
    "network": {
        "lasting ties": 0.05,
        "lasting ties²": 0.01,
        "recent ties": 0.0,
        "ties, if experienced": 0.06,
        "close co-authors": 0.17,
        "same letters": 0.1,
        "any way": 0.22,
        "any way or chance": 0.17,
    },
    "taste": {"taste": 0.0, "attraction": 0.03, "their lasting ties": 0.06, "regression": 0.22},
    "circles": {
        "circle": 1.25,
        "side": -1.5,
        "lasting circle": 0.6,
        "lasting side": -0.55,
        "circle, if experienced": 0.45,
    },
    "topics": {"words": 1.2, "√words": 1.2, "keywords": 0.02, "themes": 0.0, "circle's themes": 0.9},
    "venues": {"venues": 0.4},
    "citations": {"you cite": 0.02, "cites you": 0.03, "same references": 0.01},
    "institutions": {
        "institution": 0.0,
        "co-authors' institutions": 0.08,
        "their co-authors' institutions": 0.03,
        "address": 0.65,
        "√address": 0.8,
        "ties within an institution": -0.1,
    },
    "activity": {
        "silence": -1.3,
        "log silence": -0.05,
        "approaches now": 0.02,
        "approached now": 0.0,
        "new peers now": 0.04,
        "approaches lately": 0.12,
        "approached lately": 0.01,
        "new peers lately": 0.0,
        "approaches this season": -0.04,
        "approached this season": 0.2,
        "new peers this season": -0.08,
        "papers this season": 0.0,
        "papers this era": 0.15,
        "papers": -0.05,
        "first author": 0.14,
        "last author": 0.02,
    },
    "openness": {
        "approaches this era": 0.05,
        "approached this era": -0.03,
        "new peers this era": 0.22,
        "answers": 0.02,
        "is answered": 0.08,
        "degree": 0.02,
        "degree²": -0.26,
        "in the core": -0.1,
        "team size": -0.17,
        "lively company": -0.04,
        "well-connected company": -0.12,
    },
    "seniority": {"tenure": 0.4, "log tenure": -0.13, "generation gap": 0.15, "degree, if experienced": -0.03},
}

# Most signals are logarithms. These stay within about ±1, so their weights must be free to move further.
_BOUNDED = {*_PRIORS["circles"], "words", "√words", "themes", "circle's themes", "venues", "address", "√address"} | {
    "silence",
    "tenure",
    "generation gap",
}

SIGNALS = {
    name: Signal(name, group, prior, leeway=0.6 if name in _BOUNDED else 0.12)
    for group, priors in _PRIORS.items()
    for name, prior in priors.items()
}

# What each signal becomes when asker and candidate change places. The others stay as they are.
_OPPOSITES = [
    ("taste", "attraction"),
    ("you cite", "cites you"),
    ("co-authors' institutions", "their co-authors' institutions"),
]
MIRRORS = dict(_OPPOSITES) | {other: one for one, other in _OPPOSITES}

# History holds few examples of people with no record, so their weights are fixed.
# Their only ties are those made since the fit.
NEWCOMER_WEIGHTS = {"√words": 10.0, "institution": 0.1, "lasting ties": 0.5}
