"""How many matched pairs went on to write together, with a library's last two years held out.

    python benchmarks/matching_future.py ../shared/data/papers/vis.csv.gz

The same solver and rules get the two-way fit, and then the cosine of scikit-learn TF-IDF profiles.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from reciproca import Community
from reciproca.engine.eligibility import best_of
from reciproca.engine.matching import people
from reciproca.engine.matching.fit import Fit
from reciproca.engine.peers.learned.model import Learned
from reciproca.engine.peers.rules import peer_rules
from reciproca.engine.peers.splits import Split
from reciproca.engine.text import documents


class Cosines:
    def __init__(self, snapshot, rules):
        texts = documents(snapshot)[: snapshot.papers.height]
        words = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32).fit_transform(texts)
        profiles = normalize(snapshot.wrote @ words)
        self.rules, self.cosines = rules, (profiles @ profiles.T).toarray()

    def table(self, rows, columns):
        return self.cosines[np.ix_(rows, columns)]

    def of_pairs(self, first, second):
        return self.cosines[first, second]

    def likeliest(self, askers, among, k):
        rules = self.rules._replace(allowed=self.rules.allowed & among)
        return best_of(rules, askers, np.arange(len(among)), self.cosines[askers] + 1, k).people


def main():
    with tempfile.TemporaryDirectory() as folder, Community(Path(folder, "db")) as community:
        community.import_files(sys.argv[1])
        snapshot = community._view().snapshot
    split = Split.at(snapshot, snapshot.papers["time"].unique().sort()[-2], np.inf)
    past, rules = split.past, peer_rules(split.past)
    ours, theirs = Fit(Learned.fit(past), rules), Cosines(past, rules)
    later = snapshot.wrote @ (snapshot.papers["time"] >= split.cut).to_numpy() > 0
    groups = {"everyone": np.ones(past.size, bool), "those who published later": later[snapshot.locate(past)]}
    usual = people.MOST_TABLE_CELLS
    for name, group in groups.items():
        for per_person in (1, 3):
            print(f"{name} ({group.sum():,}), {per_person} each:", end="")
            for label, scores, cells in (("two-way fit", ours, usual), ("TF-IDF", theirs, sys.maxsize)):
                people.MOST_TABLE_CELLS = cells
                pairs, _ = people.match(scores, group * per_person)
                print(f"  {label} {split.reciprocal[pairs.left, pairs.right].sum():.0f} of {len(pairs.left):,}", end="")
            print(flush=True)


if __name__ == "__main__":
    main()
