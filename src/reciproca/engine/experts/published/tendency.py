"""`arib`'s tendency: an LSTM reads a person's monthly shares of a question's tags, and gives one of four levels."""

import numpy as np
import torch
from torch import Tensor, nn

from reciproca.engine.arrays import Array, Scores
from reciproca.engine.experts.published.networks import seeded

LEVELS = 4
STEPS = 300
BATCH = 256
RATE = 0.02


class Tendency(nn.Module):
    """As in the paper, the LSTM and the hidden layer each have one unit per tag."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.memory = nn.LSTM(tags, tags, batch_first=True)
        self.levels = nn.Sequential(nn.Linear(tags, tags), nn.Tanh(), nn.Linear(tags, LEVELS))

    def forward(self, shares: Tensor) -> Tensor:
        """Examples × months × tags, to each level's logit. Most shares are tiny, and the root spreads them out."""
        return self.levels(self.memory(shares.sqrt())[0][:, -1])

    def level(self, shares: Scores) -> Array:
        """The likeliest level of each example. Most have no recent behaviour, and are worked out once."""
        active = shares.any(axis=(1, 2))
        with torch.no_grad():
            distinct = np.concatenate([np.zeros((1, *shares.shape[1:]), np.float32), shares[active]])
            levels = self(torch.from_numpy(distinct)).argmax(dim=1).numpy()
        return levels[np.cumsum(active) * active]


def train(shares: Scores, levels: Array) -> Tendency:
    """Each level weighs the same, or else the likeliest would nearly always be the lowest."""
    inputs, labels = torch.from_numpy(shares), torch.from_numpy(levels.astype(np.int64))
    weights = 1 / torch.bincount(labels, minlength=LEVELS).clamp(min=1)
    with seeded():
        network = Tendency(shares.shape[2])
        optimiser = torch.optim.Adam(network.parameters(), lr=RATE)
        for _ in range(STEPS if len(labels) else 0):
            batch = torch.randint(len(labels), (BATCH,))
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(inputs[batch]), labels[batch], weights).backward()
            optimiser.step()
    return network.eval()
