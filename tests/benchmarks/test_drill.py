import pytest

from benchmarks import drill
from benchmarks.servers import ServerMissing


@pytest.mark.processes
def test_a_house_that_is_killed_stalled_and_crowded_answers_promptly_and_loses_nothing():
    try:
        results = drill.run(kills=1)
    except ServerMissing as missing:
        pytest.skip(str(missing))
    assert results["problems"] == []
    assert results["requests retried"] > 0
    assert results["of them, bonus rounds"] > 0
    assert results["acknowledged deposits and withdrawals"] > 30
    assert results["open rides resumed"] >= 2
