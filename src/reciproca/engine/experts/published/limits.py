"""The ranges of settings, and what to say when descent runs away inside them."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from reciproca.engine.arrays import Array
from reciproca.errors import InputError

Size = Annotated[int, Ge(1), Le(1024)]
SizeOrZero = Annotated[int, Ge(0), Le(1024)]
Count = Annotated[int, Ge(1), Le(10**9)]
Rate = Annotated[float, Gt(0), Le(1)]
Fraction = Annotated[float, Ge(0), Le(1)]


def check_converged(*learned: Array) -> None:
    if not all(np.isfinite(values).all() for values in learned):
        raise InputError("Training diverged. Lower the setting `rate`.")
