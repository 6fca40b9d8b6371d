"""The JavaScript verifier against the vectors and the Python rules, and the page around it."""

import base64
import json
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from games.core.refusals import Refusal
from tests.browser.archives import ARCHIVE_FILE, VECTORS, doubtful_files, honest_archive
from tests.browser.visitor import assert_accessible
from tests.forms import TYPED_AMOUNTS
from tests.statements import KEY_SET, doubtful_evidence
from verification.replay.archive import read_archive, verify_archive
from verification.replay.evidence import judge
from verification.replay.signatures import keys_of

FAIRNESS = json.loads((VECTORS / "fairness.json").read_text())
KEYS = json.loads((VECTORS / "roulette-keys.json").read_text())
EVIDENCE = VECTORS / "evidence"
DRAWS = "verifier/draws games/koban games/roulette"


@pytest.fixture
def in_browser(new_visitor):
    """Maps a JavaScript function over inputs; what is unusable gives `{refused: why}`."""
    page = new_visitor().open("/verify/")

    def run(modules, function, inputs):
        script = f"""async (inputs) => {{
            const js = {{}};
            for (const name of "{modules}".split(" "))
                Object.assign(js, await import(`/static/js/${{name}}.js`));
            const {{ Unusable }} = await import("/static/js/verifier/unusable.js");
            const results = [];
            for (const input of JSON.parse(inputs)) {{
                try {{ results.push(await ({function})(input)); }}
                catch (error) {{
                    if (!(error instanceof Unusable)) throw error;
                    results.push({{ refused: error.message }});
                }}
            }}
            return JSON.stringify(results);
        }}"""
        return json.loads(page.evaluate(script, json.dumps(inputs)))

    return run


def as_file(text, name="archive.json"):
    return {"name": name, "mimeType": "application/json", "buffer": text.encode()}


def drop(page, files):
    transfer = page.evaluate_handle(
        """(files) => { const transfer = new DataTransfer();
        for (const [name, bytes] of files)
            transfer.items.add(new File([Uint8Array.from(bytes)], name));
        return transfer; }""",
        [[name, list(data)] for name, data in files.items()],
    )
    page.dispatch_event("#dropzone", "drop", {"dataTransfer": transfer})


def fill_seeds(page, vector):
    page.get_by_label("Server seed").fill(f" {vector['server_seed'].upper()} ")
    page.get_by_label("Client seed").fill(f"{vector['client_seed']} ")
    page.get_by_label("Nonce").fill(str(vector["nonce"]))
    page.get_by_role("button", name="Show the working").click()


def test_it_gives_every_fairness_vector(in_browser):
    vectors = FAIRNESS["published"] + FAIRNESS["computed"]
    outcome = """async (v) => {
        const draw = await js.drawsOf(v.server_seed, v.client_seed);
        const draws = await Promise.all([...Array(10).keys()].map((at) => draw(v.nonce, at)));
        const faces = draws.map(({ u }) => js.faceOf(u));
        return { ...v, server_seed_hash: await js.commitmentOf(v.server_seed), faces,
            first_five_faces: faces.slice(0, 5), u: draws[0].u, pocket: js.pocketOf(draws[0].u) };
    }"""
    for vector, result in zip(vectors, in_browser(DRAWS, outcome, vectors), strict=True):
        assert {name: result[name] for name in vector} == vector

    edges = FAIRNESS["rounding_edges"]
    edge = """({ first_8_bytes }) => {
        const u = js.unitOf(Uint8Array.from(first_8_bytes.match(/../g), (b) => `0x${b}`).buffer);
        return { first_8_bytes, u, pocket: js.pocketOf(u), face: js.faceOf(u) };
    }"""
    assert in_browser(DRAWS, edge, edges) == edges


def test_it_reads_every_key_vector(in_browser):
    legal = in_browser(
        "games/roulette-keys", "js.parseKey", [key["typed"] for key in KEYS["legal"]]
    )
    assert [(key["text"], key["pockets"], key["returns"]) for key in legal] == [
        (key["key"], key["pockets"], key["returns"]) for key in KEYS["legal"]
    ]
    assert all(
        "refused" in key
        for key in in_browser("games/roulette-keys", "js.parseKey", KEYS["refused"])
    )


def test_it_reads_typed_amounts_as_the_server_does(in_browser):
    results = in_browser("amounts", "js.typedCents", list(TYPED_AMOUNTS))
    for (typed, expected), result in zip(TYPED_AMOUNTS.items(), results, strict=True):
        assert result == expected or expected in result["refused"], typed


def test_it_reaches_pythons_verdict_on_every_doubtful_file(in_browser):
    def python_verdict(data):
        try:
            return [str(problem.nonce) for problem in verify_archive(read_archive(data)).problems]
        except Refusal:
            return "unusable"

    files = list(doubtful_files())
    check = """async (file) => (await js.verifyArchive(js.parseFile(Uint8Array.from(atob(file),
        (byte) => byte.charCodeAt(0))))).problems.map(({ nonce }) => String(nonce ?? "None"))"""
    results = in_browser(
        "verifier/archive verifier/file", check, [base64.b64encode(f).decode() for f in files]
    )
    kinds = Counter()
    for data, result in zip(files, results, strict=True):
        expected = python_verdict(data)
        assert ("unusable" if "refused" in result else result) == expected, (data[:2000], result)
        kinds[expected if expected == "unusable" else bool(expected)] += 1
    assert min(kinds[kind] for kind in ("unusable", True, False)) > 50


def test_it_reaches_pythons_judgement_on_the_vectors_and_on_doubtful_evidence(in_browser):
    def python_judgement(evidence):
        try:
            found = judge(evidence, keys_of(key_set))
        except Refusal:
            return "unusable"
        problems = {(p.server_seed_hash, p.nonce, p.restore) for p in found.problems}
        return problems, found.keys, found.set_aside, found.rounds_replayed

    def browsers_judgement(found):
        if "refused" in found:
            return "unusable"
        problems = {(p["pair"], p.get("nonce"), p["restore"]) for p in found["problems"]}
        return problems, found["keys"], found["setAside"], found["roundsReplayed"]

    worked = {file.name: json.loads(file.read_text()) for file in EVIDENCE.iterdir()}
    key_set = {"keys": worked["keys.json"]["keys"] + KEY_SET["keys"]}
    files = [*(worked[name] for name in worked["expected.json"]), *doubtful_evidence(400)]
    keys = f"await js.importKeys(js.publicKeysOf({json.dumps(key_set)}))"
    check = f"async (file) => js.judge(file, {keys})"
    kinds = Counter()
    results = in_browser("verifier/evidence verifier/signatures", check, files)
    for file, result in zip(files, results, strict=True):
        expected = python_judgement(file)
        assert browsers_judgement(result) == expected, (file["statements"][0], result)
        kinds[expected if expected == "unusable" else bool(expected[0])] += 1
    assert min(kinds[kind] for kind in ("unusable", True, False)) > 40


def test_it_verifies_10_000_rounds_from_the_python_rules_and_finds_one_wrong_cent(new_visitor):
    archive = honest_archive(10_000)
    page = new_visitor().open("/verify/")
    page.set_input_files("#archive", as_file(json.dumps(archive)))
    expect(page.get_by_text("All 10,000 rounds verified in your browser")).to_be_visible()
    lost = next(r for r in archive["rounds"][9000:] if r["payout"] == "0.00")
    lost["payout"] = "0.01"
    page.set_input_files("#archive", as_file(json.dumps(archive)))
    expect(page.locator(".verdict li")).to_have_text(
        [f"Round {lost['nonce']}: The payout is 0.01, but should be 0.00."]
    )


def test_typed_seeds_show_the_working_and_give_a_link_that_shows_it_again(visitor, new_visitor):
    vector = FAIRNESS["computed"][3]
    page = visitor.open("/verify/")
    fill_seeds(page, vector | {"nonce": "-1"})
    expect(page.locator("#seeds-problem")).to_contain_text("whole number")
    fill_seeds(page, vector)
    expect(page.locator("#worked-by")).to_have_text("done in your browser")
    expect(page.locator("#worked-pocket")).to_have_text(str(vector["pocket"]))
    expect(page.locator("#draws .face")).to_have_text(vector["faces"])
    assert_accessible(page)
    link = page.locator("#share").get_attribute("href")
    by_server = new_visitor(java_script_enabled=False).open(link)
    cells = [tab.locator("#draws td").all_text_contents() for tab in (page, by_server)]
    assert cells[0][:4] == cells[1][:4]
    assert cells[0][2::5] == cells[1][2::5]


def test_a_dropped_archive_is_checked_and_shows_a_rides_unplayed_faces(visitor):
    page = visitor.open("/verify/")
    drop(page, {"archive.json": ARCHIVE_FILE.read_text().encode("utf-16")})
    expect(page.get_by_text("All 40 rounds verified in your browser")).to_be_in_viewport()
    page.get_by_role("button", name="Working of round 2", exact=True).click()
    expect(page.locator("#draws").get_by_text("unplayed")).to_have_count(6)
    assert_accessible(page)
    page.set_input_files("#archive", as_file("{}"))
    expect(page.locator(".verdict")).to_contain_text(["not a Fairhouse archive"])
    expect(page.locator("#working")).to_be_hidden()


def test_every_file_gets_its_own_named_verdict_even_one_chosen_twice(new_visitor, tmp_path):
    honest = ARCHIVE_FILE.read_bytes()
    false = honest.replace(b'"121.68"', b'"121.67"')
    page = new_visitor().open("/verify/")
    file = tmp_path / "same.json"
    for data, verdict in [(honest, "All 40 rounds verified"), (false, "Not verified: 1 problem")]:
        file.write_bytes(data)
        page.set_input_files("#archive", file)
        expect(page.locator(".verdict")).to_have_text([re.compile(f"{verdict}.*same.json")])
        # A browser raises no change for a name that the field still holds.
        expect(page.locator("#archive")).to_have_value("")
    drop(page, {"good.json": honest, "bad.json": false, "wide.json": "{}".encode("utf-32")})
    expect(page.locator(".verdict")).to_have_text(
        [
            re.compile("Not verified.*bad.json.*Round 2"),
            re.compile("Cannot be checked.*wide.json.*not UTF-8 or UTF-16"),
            re.compile("All 40 rounds verified.*good.json"),
        ]
    )
    expect(page.locator(".verdict").first).to_be_in_viewport()


def test_an_unknown_game_is_named_as_such_and_endless_problems_are_cut_short(new_visitor):
    archive = honest_archive(1)
    archive["rounds"][0] |= {"game": "constructor", "pocket": 5}
    page = new_visitor().open("/verify/")
    page.set_input_files("#archive", as_file(json.dumps(archive)))
    expect(page.locator(".verdict li")).to_contain_text(['no rules for the game "constructor"'])
    expect(page.locator("#archive-result td").nth(1)).to_have_text('Unknown game "constructor"')
    archive["rounds"] = [{"nonce": 21 * n} for n in range(1, 50_000)]
    page.set_input_files("#archive", as_file(json.dumps(archive)))
    expect(page.locator(".verdict h2")).to_have_text("Not verified: more than 1,000 problems")
    expect(page.locator(".verdict li")).to_have_count(51)


def test_the_downloaded_verifier_works_offline_from_one_file(visitor, tmp_path):
    page = visitor.open("/verify/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the verifier").click()
    download.value.save_as(file := tmp_path / "verifier.html")
    visitor.context.set_offline(True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    page.set_input_files("#archive", ARCHIVE_FILE)
    expect(page.get_by_text("All 40 rounds verified in your browser")).to_be_visible()
    fill_seeds(page, FAIRNESS["published"][0])
    expect(page.locator("#worked-pocket")).to_have_text("17")
    page.set_input_files("#archive", EVIDENCE / "last-round-dropped.json")
    expect(page.locator(".verdict")).to_contain_text("Choose the house’s keys")
    page.set_input_files("#keys", ARCHIVE_FILE)
    expect(page.locator(".verdict")).to_contain_text("“archive.json” is not a key set")
    page.set_input_files("#keys", EVIDENCE / "keys.json")
    expect(page.locator(".verdict")).to_contain_text(
        re.compile("contradicted itself.*Round 7: .*archive lacks it.*your file “keys.json”.*PZx9")
    )
    assert_accessible(page)
    assert requests == [file.as_uri()]
