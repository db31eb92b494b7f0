"""Models that find the people to ask. Each is imported only when it is named."""

import pkgutil
from typing import TYPE_CHECKING, Any

from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.engine.experts.contract import ExpertModel

DEFAULT_MODEL = "router"
COMPARED_MODELS = (DEFAULT_MODEL, "recent", "prolific", "profile")

MODELS = {
    "router": "router:Router",
    "papers": "literature:Literature",
    "recent": "baselines:RecentlyActive",
    "prolific": "baselines:Prolific",
    "profile": "baselines:ProfileCosine",
    "svdpp": "published.svdpp:Svdpp",
    "fm": "published.fm:FactorizationMachine",
    "arib": "published.arib:Arib",
    "edqau": "published.edqau:Edqau",
}


def expert_model(name: str | None = None) -> "type[ExpertModel[Any]]":
    path = MODELS.get((name or DEFAULT_MODEL).strip().lower())
    if path is None:
        raise InputError(f"No model of experts is called {name!r}. The models: {', '.join(MODELS)}.")
    return pkgutil.resolve_name(f"{__name__}.{path}")
