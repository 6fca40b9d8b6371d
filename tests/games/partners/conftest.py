import pytest

from tests.partnering import PartnerServer


@pytest.fixture
def lantern(db):
    return PartnerServer()


@pytest.fixture
def rival(db):
    return PartnerServer("Rival", ["https://rival.example"])
