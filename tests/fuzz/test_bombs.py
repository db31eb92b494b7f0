import re
import sys

import pytest
from fuzz.bombs import bombs, set_off

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    return set_off(tmp_path_factory.mktemp("bombs"), bombs())[0]


@pytest.mark.parametrize("name", bombs())
def test_refused_under_a_memory_cap_with_the_limit_named(told, name):
    assert re.search(bombs()[name][1] or "^$", told[name])
