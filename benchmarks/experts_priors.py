"""Estimate the router's prior weights from the early history of several sites.

    uv run benchmarks/experts_priors.py DUMP...

Only the first 60% of each site's questions are used, so the later cuts, on which results are reported, stay unseen.
Comments are left out, since many imports have none and the other weights must hold without them.
"""

import sys
import tempfile
from dataclasses import replace

import numpy as np

from reciproca import Community
from reciproca.engine.experts.router import Router
from reciproca.engine.experts.signals import SIGNALS
from reciproca.engine.experts.training import MOST_QUESTIONS, WINDOW, lesson_at
from reciproca.engine.experts.wording import TextSettings
from reciproca.engine.ranker import Examples, learn_weights
from reciproca.progress import silent

EARLY_SHARE = 0.6
# So that a large site does not decide alone.
MOST_WORTH_PER_SITE = 1000


def early_examples(dump):
    with tempfile.TemporaryDirectory() as folder, Community(folder) as community:
        community.import_files(dump)
        snapshot = community._view().snapshot
    early = snapshot.before(snapshot.questions["time"].quantile(EARLY_SHARE, "lower"))
    early = replace(early, reactions=early.reactions.clear())
    router = Router(early, TextSettings(), Router.read(early, TextSettings(), silent))
    lessons = (lesson_at(early, cut, WINDOW, most=MOST_QUESTIONS) for cut in np.arange(0.35, 1, 0.05))
    examples = Examples.joined([router.examples(lesson) for lesson in lessons if lesson])
    return examples._replace(relevance=examples.relevance * min(1, MOST_WORTH_PER_SITE / examples.relevance.sum()))


if __name__ == "__main__":
    examples = Examples.joined([early_examples(dump) for dump in sys.argv[1:]])
    varies = examples.signals.any(axis=(0, 1))
    weights = learn_weights(examples, [replace(signal, prior=0.0, leeway=0.3) for signal in SIGNALS])
    for signal, weight, is_estimated in zip(SIGNALS, weights, varies, strict=True):
        print(f"{signal.name:18} {signal.prior:6.2f} -> " + (f"{weight:.2f}" if is_estimated else "not in this data"))
