"""A game that shared scripts have never heard of, added by one module and one line."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from benchmarks.installation import ROOT
from games.rounds.recovery import retire_restored_seeds
from games.rounds.rotation import reveal_due_pairs, rotate_for_house
from games.seeds.models import Cause
from games.seeds.vault import stream_of
from tests.playing import active_pair
from tests.third_game.fixtures import dice, open_dice_round  # noqa: F401
from tests.third_game.rules import roll


@pytest.fixture
def services(dice, settings, tmp_path):  # noqa: F811
    static = shutil.copytree(ROOT / "tests/third_game/static", tmp_path / "static")
    table = (ROOT / "static/js/games/index.js").read_text()
    (static / "js/games/index.js").write_text(table + 'export { dice } from "./dice.js";\n')
    settings.STATICFILES_DIRS = [static, *settings.STATICFILES_DIRS]
    return dice


def show(page, record):
    """What a table does with each reply."""
    script = "async (r) => (await import('/static/js/fairness/witness.js')).witnessRound(r)"
    page.evaluate(script, record)


def test_its_open_round_is_awaited_and_then_verified_by_every_verifier(
    services, new_visitor, player, tmp_path
):
    visitor = new_visitor().sign_in(player)
    page = visitor.open("/dice/")
    record = open_dice_round(services, player, safe_rolls=2)
    show(page, record)
    rotate_for_house(pair=active_pair(player), cause=Cause.OPERATOR)
    page.reload()
    expect(page.locator("#checks")).to_contain_text("once your open round has ended")
    for stop in (False, True):
        services.go_on(player_id=player.pk, round_id=record["id"], stop=stop)
    reveal_due_pairs()
    page.reload()
    expect(page.locator("#checks .success")).to_contain_text("verified in your browser")
    expect(page.locator("#alarms")).to_be_empty()

    fetch = visitor.context.request.get
    honest, false, offline = (tmp_path / name for name in ("a.json", "b.json", "verifier.html"))
    archive = fetch(f"/api/v1/seeds/{record['server_seed_hash']}/archive/").json()
    honest.write_text(json.dumps(archive))
    changed = archive["rounds"][-1]["rolls"][1]
    true_die, changed["die"] = changed["die"], 9 - changed["die"]
    false.write_text(json.dumps(archive))
    offline.write_bytes(fetch("/verify/offline/").body())
    for address in ("/verify/", offline.as_uri()):
        page.goto(address)
        page.set_input_files("#archive", honest)
        expect(page.locator("#archive-result .success")).to_contain_text("a.json")
        expect(page.locator("#archive-result td").nth(1)).to_have_text("Dice")
        page.set_input_files("#archive", false)
        expect(page.locator("#archive-result li")).to_have_text(
            f"Round {record['nonce']}: Roll 2 shows {9 - true_die}, but the seeds give {true_die}."
        )


@pytest.mark.parametrize("is_second_die_true", [True, False])
def test_a_restore_excuses_its_lost_step_only_if_the_seeds_give_it(
    services, new_visitor, player, is_second_die_true
):
    page = new_visitor().sign_in(player).open("/dice/")
    record = open_dice_round(services, player, safe_rolls=2)
    die = roll(stream_of(active_pair(player)), record["nonce"], 1)
    shown = die if is_second_die_true else 9 - die
    show(page, record | {"rolls": [*record["rolls"], {"die": shown}]})
    retire_restored_seeds()
    page.reload()
    tone, ending = (
        ("warning", "the house now records nothing")
        if is_second_die_true
        else ("error", f"the seeds give a {die} at roll 2")
    )
    expect(page.locator(f"#alarms .{tone}")).to_contain_text(
        f"You were shown a {shown} at roll 2, but {ending}."
    )
