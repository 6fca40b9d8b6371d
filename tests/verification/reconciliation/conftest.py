import pytest

from tests.factories import PlayerFactory
from tests.verification.reconciliation.house import DAY, member_of, on


@pytest.fixture
def player(db):
    with on(DAY, hours=0):
        return PlayerFactory(username="player1st")


@pytest.fixture
def finance(db):
    return member_of("Finance", "finance")


@pytest.fixture
def operator(db):
    return member_of("Operators", "operator")
