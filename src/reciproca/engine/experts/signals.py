"""The router's signals. The priors are the weights that the early history of several real sites gives together.

`benchmarks/experts_priors.py` estimates them. One site's history says little about who stays, since the same few
people recur in it, so those weights have the least leeway.
"""

from reciproca.engine.ranker import Signal

SIGNALS = (
    Signal("recent", "activity", 0.33, 0.1),
    Signal("lately", "activity", 0.19, 0.1),
    Signal("latest", "activity", 0.08, 0.1),
    Signal("momentum", "activity", 0.35, 0.1),
    Signal("pace", "activity", 0.11, 0.1),
    Signal("absence", "activity", -0.22, 0.1),
    Signal("unseen", "activity", -0.47, 0.1),
    Signal("silence", "activity", 0.45, 0.1),
    Signal("visitor", "activity", -0.47, 0.1),
    Signal("survival", "activity", 0.08, 0.1),
    Signal("asks", "activity", -0.03, 0.1),
    Signal("reacts", "activity", 0.15, 0.1),
    Signal("accepted", "quality", 0.19, 0.1),
    Signal("votes", "quality", 0.27, 0.1),
    Signal("length", "quality", 0.07, 0.1),
    Signal("words", "topic", 0.21, 0.2),
    Signal("language", "topic", 0.15, 0.2),
    Signal("similar questions", "topic", 0.63, 0.2),
    Signal("specialism", "topic", 0.59, 0.2),
    Signal("tags", "topic", 0.18, 0.2),
    Signal("themes", "topic", 0.58, 0.2),
    Signal("meaning", "topic", 1.0, 0.2),
    Signal("papers", "papers", 2.5, 1.0),
    Signal("asker", "asker", 0.08, 0.2),
    Signal("hour", "hour", 0.52, 0.2),
)
