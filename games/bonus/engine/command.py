"""Where `config.command` looks for `games.bonus.command`."""

from games.bonus.command import main

__all__ = ["main"]
