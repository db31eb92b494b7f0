import re
import sys
import tempfile

import pytest
from fuzz.bombs import bombs, set_off

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")


@pytest.fixture(scope="module")
def outcomes():
    with tempfile.TemporaryDirectory() as folder:
        return set_off(folder)


@pytest.mark.parametrize("name", bombs())
def test_refused_under_a_memory_cap_with_the_limit_named(outcomes, name):
    assert re.search(bombs()[name][1] or "^$", outcomes[name][0])
