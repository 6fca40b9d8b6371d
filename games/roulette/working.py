from games.rounds.working import Asked, Working
from games.rules import roulette


def _work_out(asked: Asked) -> dict[str, object]:
    return {"pocket": roulette.spin(asked.stream, asked.nonce), "draw": asked.draw(0)}


WORKING = Working("roulette/working.html", _work_out)
