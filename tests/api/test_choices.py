"""The interfaces may not import the engine, so they repeat a few of its choices."""

from inspect import signature
from typing import get_args

from reciproca.api.routes.questions import DEFAULT_BUDGET
from reciproca.api.routes.researchers import PeerModel
from reciproca.cli.experts import route
from reciproca.community.routing import Routing
from reciproca.engine.peers.registry import MODELS


def test_every_peer_model_is_offered():
    assert set(get_args(PeerModel)) == set(MODELS)


def test_the_default_budget_is_the_same_everywhere():
    assert Routing().budget == DEFAULT_BUDGET == signature(route).parameters["budget"].default
