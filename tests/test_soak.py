import pytest
from soak import Soak

pytestmark = pytest.mark.release


@pytest.fixture(scope="module")
def soak(tiny, tmp_path_factory):
    return Soak(tmp_path_factory.mktemp("soak"))


@pytest.mark.parametrize("seed", [1, 4])
def test_random_faults_are_never_silently_wrong(soak, seed):
    assert soak.run(seed)[1] == []
