"""`edqau`'s network: recent interest, long-term interest and expertise, joined and matched with a question."""

from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor, nn

from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.engine.experts.published.edqau import EdqauSettings

FEEDBACK = 2
DROPOUT = 0.1
_NEVER = -1e9


class Histories(NamedTuple):
    """People × their last answers, oldest first, padded on the left."""

    questions: Tensor
    """Distinct question vectors, which `rows` picks from."""
    rows: Tensor
    present: Tensor
    relevance: Tensor
    """The cosine of each answer with its question."""
    feedback: Tensor
    walks: Tensor
    """People × DeepWalk's dimensions."""


class Profiles(NamedTuple):
    """All that is known of some people before the question comes."""

    interest: Tensor
    """Both interests, through their share of the final projection."""
    performances: Tensor
    """People × answers × width: p_i."""
    present: Tensor


class Network(nn.Module):
    def __init__(self, dimensions: int, settings: "EdqauSettings") -> None:
        super().__init__()
        self.settings, width = settings, settings.width or dimensions
        if width % settings.heads:
            raise InputError(f"The setting heads={settings.heads} must divide the width, {width}.")
        self.narrowed = nn.Linear(dimensions, width, bias=False) if settings.width else nn.Identity()
        self.mask = nn.Parameter(0.02 * torch.randn(width))
        self.positions = nn.Parameter(0.02 * torch.randn(settings.recent_answers + 1, width))
        self.transformers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, settings.heads, 4 * width, DROPOUT, "gelu", batch_first=True)
            for _ in range(settings.layers if settings.recent == "bert4rec" else 0)
        )
        self.memory = nn.LSTM(width, width, batch_first=True) if settings.recent == "lstm" else None
        first = nn.Linear(FEEDBACK, 16)
        nn.init.zeros_(first.weight)  # so that a kind of feedback which training never saw has no effect
        self.feedback = nn.Sequential(first, nn.GELU(), nn.Linear(16, 1))
        self.attention = nn.Parameter(torch.eye(width) / width**0.5)
        # One projection of the three parts side by side, split so that the interests need no question.
        self.from_interests = nn.Linear(width + settings.walk_dimensions, width)
        self.from_expertise = nn.Linear(width, width, bias=False)

    def text(self, vectors: Tensor) -> Tensor:
        """Unit vectors, scaled so that each number is about 1."""
        return self.narrowed(vectors * vectors.shape[-1] ** 0.5)

    def profiles(self, histories: Histories) -> Profiles:
        questions = self.text(histories.questions)[histories.rows] * histories.present[..., None]
        last = slice(-self.settings.recent_answers, None)
        recent = self._recent_interest(questions[:, last], histories.present[:, last])
        lasting = histories.walks * histories.walks.shape[-1] ** 0.5
        has_feedback = (histories.feedback != 0).any(dim=-1)
        weights = (
            histories.relevance * self.settings.relevance + self.feedback(histories.feedback)[..., 0] * has_feedback
        )
        interest = self.from_interests(torch.cat([recent, lasting], dim=-1))
        return Profiles(interest, weights[..., None] * questions * self.settings.expertise, histories.present)

    def forward(self, questions: Tensor, profiles: Profiles) -> Tensor:
        """Questions × people: the cosine of each question with each person as that question sees them."""
        asked = self.text(questions)
        logits = torch.einsum("qw,paw->pqa", asked @ self.attention, profiles.performances)
        expertise = logits.masked_fill(~profiles.present[:, None], _NEVER).softmax(dim=-1) @ profiles.performances
        people = profiles.interest[:, None] + self.from_expertise(expertise)
        return nn.functional.cosine_similarity(people, asked[None], dim=-1).T

    def _recent_interest(self, questions: Tensor, present: Tensor) -> Tensor:
        """BERT4Rec: the last layer's state at a mask token that follows the questions."""
        if self.memory:
            return self.memory(questions)[0][:, -1]
        if not self.transformers:
            return torch.zeros_like(questions[:, 0])
        states = torch.cat([questions, self.mask.expand(len(questions), 1, -1)], dim=1)
        states = states + self.positions[-states.shape[1] :]
        padding = nn.functional.pad(~present, (0, 1))
        for transformer in self.transformers:
            states = transformer(states, src_key_padding_mask=padding)
        return states[:, -1]


def hinge(positives: Tensor, negatives: Tensor, counted: Tensor, margin: float) -> Tensor:
    """The mean of max(0, margin − S(q, u+) + S(q, u−)) over the `counted` cells of questions × negatives."""
    return ((margin - positives[:, None] + negatives).relu() * counted).sum() / counted.sum().clamp(min=1)
