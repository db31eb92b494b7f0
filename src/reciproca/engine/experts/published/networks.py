"""What the PyTorch networks share: seeded training, and weights as plain arrays."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from reciproca.engine.model import State

Network = TypeVar("Network", bound=torch.nn.Module)

_PREFIX = "network."
_GENERATOR_IN_USE = threading.RLock()


@contextmanager
def seeded() -> Iterator[None]:
    """PyTorch has one generator, so fits take turns. The caller's own random numbers are left as they were."""
    with _GENERATOR_IN_USE, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        yield


def weights_of(network: torch.nn.Module) -> State:
    return {_PREFIX + name: weights.numpy() for name, weights in network.state_dict().items()}


def restored(make: Callable[[], Network], state: State) -> Network:
    with seeded():
        network = make()
    network.load_state_dict({name: torch.tensor(state[_PREFIX + name]) for name in network.state_dict()})
    return network.eval().requires_grad_(False)
