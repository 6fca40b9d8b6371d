// The seeds on show, rotating them, and betting only on the commitment that the player can see.

import { Refusal, get, post, randomText } from "../api.js";
import { byId } from "../dom.js";
import { player } from "../player.js";
import { Unusable } from "../verifier/unusable.js";
import { cleanClientSeed, trimmed } from "../verifier/text.js";
import { audit, auditQuietly } from "./audit.js";
import { knownPair } from "./memory.js";
import { warn, withdraw } from "./notices.js";
import { witnessRotation, witnessRound, witnessSeeds } from "./witness.js";

let shown = player.seeds;
let lastChange = Promise.resolve();
// The client seed that this page made for each next commitment.
const ownSeeds = new Map();
// Typed seeds that the house has seen but not taken, each with the commitment it was sent for.
const typedSeeds = new Map();
// The commitment of each bet that got no answer. A retry must be the very same request.
const betsInDoubt = new Map();

export const shownSeeds = () => shown;

/** The house's word that a seed is the player's counts for less than this browser's memory. */
function sourceOf({ client_seed_source: source, server_seed_hash: commitment }) {
  if (source === "house") return ["warning", "made by the house"];
  const isOurs = knownPair(commitment).isChosenHere;
  return isOurs ? ["success", "chosen by you"] : ["", "recorded as your choice"];
}

function show(seeds) {
  shown = seeds;
  const [tone, source] = sourceOf(seeds.active);
  byId("commitment").textContent = seeds.active.server_seed_hash;
  byId("client-seed").textContent = seeds.active.client_seed;
  byId("seed-source").textContent = source;
  byId("seed-source").className = `badge ${tone}`;
  byId("next-commitment").textContent = seeds.next_server_seed_hash;
  byId("rounds-played").textContent = seeds.active.rounds_played;
  witnessSeeds(seeds);
}

/** Rotations and bets take turns, so that each starts from the seeds that the last one left. */
function inTurn(change) {
  lastChange = lastChange.then(change, change);
  return lastChange;
}

async function catchUp() {
  show(await get("seeds/"));
  auditQuietly(shown);
}

/** A retry repeats its seed. A later commitment never gets it: it could have been made to suit. */
function offer(next, typed) {
  if (!typed) {
    if (!ownSeeds.has(next)) ownSeeds.set(next, randomText());
    return ownSeeds.get(next);
  }
  if ((typedSeeds.get(typed) ?? next) !== next) {
    throw new Unusable(
      "The house saw that client seed before it made its next commitment. Type another, or leave the field empty.",
    );
  }
  typedSeeds.set(typed, next);
  return typed;
}

async function rotate(typed) {
  const next = shown.next_server_seed_hash;
  const clientSeed = offer(next, typed);
  const fields = { client_seed: clientSeed, next_server_seed_hash: next };
  const reply = await post("seeds/rotate/", fields).catch(async (error) => {
    if (error.code === "seed_changed") await catchUp();
    throw error;
  });
  typedSeeds.delete(typed);
  withdraw("house-seed");
  await witnessRotation(shown, clientSeed, reply);
  show(reply);
}

async function replaceHouseSeed() {
  // Twice, because the first try may only learn that the seeds have moved on.
  for (let tries = 0; shown.active.client_seed_source === "house"; tries += 1) {
    try {
      await rotate();
      auditQuietly(shown);
      return;
    } catch (error) {
      if (error.code === "ride_open") {
        warn(
          "house-seed",
          "The house made this pair’s client seed, and a ride is open on it. Your browser will make its own before the first bet after that ride.",
        );
        return;
      }
      if (error.code !== "seed_changed" || tries) throw error;
    }
  }
}

/** Tables call this as they open. If it fails, the first bet tries again and says why. */
export function prepareSeeds() {
  inTurn(replaceHouseSeed).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
}

/** Starts a round. `asked` gives, from the reply, what must match the request. */
export function bet(path, fields, asked) {
  return inTurn(async () => {
    await replaceHouseSeed();
    const action = path + JSON.stringify(fields);
    const commitment = betsInDoubt.get(action) ?? shown.active.server_seed_hash;
    const round = await post(path, { ...fields, server_seed_hash: commitment }).catch(
      async (error) => {
        if (error.code === "unavailable") betsInDoubt.set(action, commitment);
        if (error.code === "seed_changed") {
          betsInDoubt.delete(action);
          await catchUp();
          await replaceHouseSeed();
        }
        throw error;
      },
    );
    betsInDoubt.clear();
    witnessRound(round, { commitment, asked: asked(round) });
    if (commitment === shown.active.server_seed_hash)
      byId("rounds-played").textContent = round.nonce;
    return round;
  });
}

byId("rotate").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const button = form.querySelector("button");
  // A check that ended mid-spin would give away the result before the wheel does.
  if (button.getAttribute("aria-disabled") === "true" || document.querySelector(".is-busy")) return;
  button.setAttribute("aria-disabled", true);
  byId("rotate-problem").textContent = "";
  try {
    const typed = trimmed(form.elements.client_seed?.value ?? "");
    const ended = await inTurn(async () => {
      const commitment = shown.active.server_seed_hash;
      await rotate(typed ? cleanClientSeed(typed) : undefined);
      return commitment;
    });
    form.reset();
    byId("checks").replaceChildren();
    document.dispatchEvent(new Event("rotated"));
    await audit(shown, ended);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Unusable)) throw error;
    byId("rotate-problem").textContent = error.message;
  } finally {
    button.setAttribute("aria-disabled", false);
  }
});

show(shown);

// A double click must not rotate again and wipe the verdict of the first.
byId("rotate").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
