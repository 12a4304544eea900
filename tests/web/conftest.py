import pytest

from tests.rig.web import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running
