import hmac

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.core.refusals import Refusal
from games.core.seeds import clean_client_seed, clean_nonce
from games.core.stream import HashStream, to_unit
from games.rules import koban, roulette
from games.rules.outcomes import outcomes
from tests.worked_values import vector

FAIRNESS = vector("fairness.json")


def outcomes_of(case):
    return outcomes(**{name: case[name] for name in ("server_seed", "client_seed", "nonce")})


@pytest.mark.parametrize("case", FAIRNESS["published"])
def test_the_published_example_comes_out_the_same(case):
    result = outcomes_of(case)
    assert result["server_seed_hash"] == case["server_seed_hash"]
    assert (result["pocket"], result["faces"][:5]) == (case["pocket"], case["first_five_faces"])


@pytest.mark.parametrize("case", FAIRNESS["computed"])
def test_worked_values(case):
    assert HashStream(case["server_seed"], case["client_seed"]).draw(case["nonce"], 0) == case["u"]
    assert outcomes_of(case) == {key: case[key] for key in ("server_seed_hash", "pocket", "faces")}


@pytest.mark.parametrize("edge", FAIRNESS["rounding_edges"])
def test_draws_round_once_to_a_double(edge):
    u = to_unit(bytes.fromhex(edge["first_8_bytes"]) + b"\xff" * 24)
    assert (u, roulette.pocket_of(u), koban.face_of(u)) == (edge["u"], edge["pocket"], edge["face"])


@given(st.text(max_size=100), st.text(), st.integers(0, 2**53 - 1), st.integers(0, 9))
def test_the_keyed_states_equal_the_standard_librarys_hmac(key, client_seed, nonce, cursor):
    expected = hmac.digest(key.encode(), f"{client_seed}-{nonce}-{cursor}".encode(), "sha256")
    assert HashStream(key, client_seed).digest(nonce, cursor) == expected


@pytest.mark.parametrize(
    "seed", ["x", "x" * 64, "十二\u3000三", "می\u200cخواهم", "🎲" * 64, "=1+1"]
)
def test_client_seeds_of_any_script_are_kept_as_typed_but_for_outer_spaces(seed):
    assert clean_client_seed(f" \u00a0{seed}\r\n") == seed


@pytest.mark.parametrize("seed", ["", "  ", "x" * 65, "a\0b", "a\nb", "a\u202eb", "a\ud800"])
def test_unprintable_or_overlong_client_seeds_are_refused(seed):
    with pytest.raises(Refusal, match="client seed"):
        clean_client_seed(seed)


@pytest.mark.parametrize("nonce", ["", "-1", "1.0", "1_0", "١", 2**53, True])
def test_a_nonce_is_a_plain_whole_number_that_javascript_can_hold(nonce):
    with pytest.raises(Refusal, match="nonce"):
        clean_nonce(nonce)


def test_a_character_that_python_does_not_know_verifies_but_starts_no_pair():
    assert clean_client_seed("a\U0001fbff") == "a\U0001fbff"
    with pytest.raises(Refusal, match="1FBFF"):
        clean_client_seed("a\U0001fbff", is_new=True)
