import json
from pathlib import Path

VECTORS = Path(__file__).parent / "vectors"


def vector(name):
    return json.loads((VECTORS / name).read_text(encoding="utf-8"))
