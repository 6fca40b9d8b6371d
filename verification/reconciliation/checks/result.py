"""What a part of a day's checks hands back."""

import io
import json
from collections import Counter
from dataclasses import asdict, dataclass, field

import numpy as np

from verification.reconciliation.checks.findings import Finding
from verification.reconciliation.checks.rtp import Line, Luck


@dataclass(slots=True)
class Result:
    totals: Counter[str] = field(default_factory=Counter)
    lines: list[Line] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # By game and rules version.
    luck: dict[tuple[str, int], Luck] = field(default_factory=dict)

    def absorb(self, other: "Result") -> None:
        self.totals.update(other.totals)
        self.lines += other.lines
        self.findings += other.findings
        for key, luck in other.luck.items():
            self.luck[key] = self.luck[key] + luck if key in self.luck else luck

    def to_bytes(self) -> bytes:
        """JSON and plain arrays: nothing that is read back from the database can run as code."""
        head = [self.totals, list(map(asdict, self.lines)), self.findings, list(self.luck)]
        file = io.BytesIO()
        file.write(json.dumps(head).encode() + b"\n")
        for luck in self.luck.values():
            np.save(file, luck.players)
            np.save(file, luck.sums)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Result":
        file = io.BytesIO(data)
        totals, lines, findings, keys = json.loads(file.readline())
        luck = {(game, version): Luck(np.load(file), np.load(file)) for game, version in keys}
        return cls(Counter(totals), [Line(**line) for line in lines], findings, luck)
