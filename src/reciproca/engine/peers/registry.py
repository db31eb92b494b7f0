"""The peer models by name. Each is imported only when it is asked for."""

import pkgutil
from typing import Any

from reciproca.engine.peers.contract import PeerModel
from reciproca.errors import InputError

DEFAULT_MODEL = "learned"

MODELS = {
    "learned": "learned.model:Learned",
    "crbpr": "crbpr:Crbpr",
    "cfrpr": "cfrpr:Cfrpr",
    "ropr": "cfbpr:Ropr",
    "cfbpr": "cfbpr:Cfbpr",
    "msbpr": "msbpr:Msbpr",
    "adamic-adar": "baselines:AdamicAdar",
    "popularity": "baselines:Popularity",
}


def peer_model(name: str | None) -> type[PeerModel[Any]]:
    place = MODELS.get((name or DEFAULT_MODEL).strip().lower())
    if place is None:
        raise InputError(f"There is no peer model {name!r}. Choose from: {', '.join(MODELS)}.")
    return pkgutil.resolve_name(f"{__package__}.{place}")
