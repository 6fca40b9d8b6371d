import factory
from django.contrib.auth.hashers import make_password

from games.lobby.accounts import open_account
from games.players.models import Player

PASSWORD = "a long test password"


class PlayerFactory(factory.django.DjangoModelFactory):
    """A player as sign-up leaves them: with a wallet, the grant and seeds."""

    class Meta:
        model = Player

    username = factory.Sequence(lambda n: f"player{n}")
    password = factory.LazyFunction(lambda: make_password(PASSWORD))

    @classmethod
    def _create(cls, model_class, **fields):
        return open_account(model_class(**fields))


class StaffFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Player

    username = factory.Sequence(lambda n: f"staff{n}")
    password = factory.LazyFunction(lambda: make_password(PASSWORD))
    is_staff = True
