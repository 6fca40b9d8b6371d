from games.core.messages import Message
from games.core.refusals import Code, Refusal
from games.rounds.working import Asked, Working
from games.rules.koban import MAX_FLIPS, face_of


def _work_out(asked: Asked) -> list[dict[str, object]]:
    made = asked.typed.get("flips", str(MAX_FLIPS))
    if made not in map(str, range(1, MAX_FLIPS + 1)):
        detail = Message("A ride has 1 to %(most)s flips.", most=MAX_FLIPS)
        raise Refusal(Code.INVALID_REQUEST, detail)
    return [
        {"draw": draw, "face": face_of(draw.u), "is_unplayed": draw.cursor >= int(made)}
        for draw in map(asked.draw, range(MAX_FLIPS))
    ]


WORKING = Working("koban/working.html", _work_out, fields_template="koban/working_fields.html")
