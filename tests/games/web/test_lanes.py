from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.servers import wait_for
from games.core.refusals import Code, Refusal
from games.web.lanes import Lane


def refused(action, *arguments):
    with pytest.raises(Refusal) as caught:
        action(*arguments)
    assert caught.value.retry_after_seconds
    return caught.value.code


def test_one_caller_cannot_fill_a_lane_and_several_can_only_until_one_leaves():
    lane = Lane(["place"], room=3, room_each=2)
    lane.join("greedy")
    lane.join("greedy")
    assert refused(lane.join, "greedy") is Code.THROTTLED
    lane.join("modest")
    assert refused(lane.join, "late") is Code.UNAVAILABLE
    lane.leave("greedy")
    lane.join("late")


def test_a_wait_that_runs_out_is_refused_and_costs_no_place():
    lane = Lane(["place"])
    place = lane.take("first")
    assert refused(lane.take, "second", 0) is Code.UNAVAILABLE
    lane.give_back(place)
    assert lane.take("third", 0) == "place"


def test_a_newcomer_goes_before_the_rest_of_a_greedy_callers_queue():
    lane, served = Lane(["place"]), []

    def work(caller):
        place = lane.take(caller, 60)
        served.append(caller)
        lane.give_back(place)

    held = lane.take("greedy")
    with ThreadPoolExecutor(3) as pool:
        for count, caller in enumerate(["greedy", "greedy", "newcomer"], start=1):
            pool.submit(work, caller)
            wait_for(lambda count=count: len(lane._waiting) == count, "the queue", pause=0.001)
        lane.give_back(held)
    assert served == ["newcomer", "greedy", "greedy"]
