from tests.third_game.fixtures import dice  # noqa: F401
