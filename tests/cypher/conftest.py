from either_store import *  # noqa: F403
