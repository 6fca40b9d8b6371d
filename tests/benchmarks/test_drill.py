import pytest

from benchmarks import drill
from benchmarks.servers import ServerMissing


@pytest.mark.processes
def test_killing_each_part_of_a_busy_house_loses_nothing():
    try:
        results = drill.run(kills=1)
    except ServerMissing as missing:
        pytest.skip(str(missing))
    assert results["problems"] == []
    assert results["requests retried"] > 0
    assert results["open rides resumed"] >= 2
