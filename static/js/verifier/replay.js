// Each way in which a recorded round differs from what the seeds and the rules give.

import { MAX_FLIPS, faceOf, pocketOf } from "./draws.js";
import { centsText, readCents, readInteger, readObjects, readStake, readText } from "./fields.js";
import { Unusable, quoted } from "./unusable.js";
import { MAX_KEYS, parseKey } from "../games/roulette-keys.js";

const FACES = ["omote", "ura"];
const ENDINGS = ["lost", "cashed_out", "top"];
// By game and rules version. Entries are added, never changed.
const REPLAYS = new Map([
  ["roulette/1", replaySpin],
  ["koban/1", replayRide],
]);

/** The rung is 1.96^wins floored to hundredths, and the pot is floored once, from the stake. */
export function potOf(stake, wins) {
  const rung = (196n ** BigInt(wins) * 100n) / 100n ** BigInt(wins);
  return (stake * rung) / 100n;
}

export async function replayRound(draw, round) {
  const problems = [];
  try {
    const [game, version] = [readText(round, "game"), readInteger(round, "rules_version")];
    const replay = REPLAYS.get(`${game}/${version}`);
    if (!replay) return [`There are no rules for the game ${quoted(game)}, version ${version}.`];
    for await (const problem of replay(draw, round)) problems.push(problem);
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    problems.push(error.message);
  }
  return problems;
}

function* wrongAmount(what, recorded, due) {
  if (recorded !== due) yield `${what} is ${centsText(recorded)}, but should be ${centsText(due)}.`;
}

async function* replaySpin(draw, round) {
  const pocket = pocketOf((await draw(round.nonce, 0)).u);
  if (readInteger(round, "pocket") !== BigInt(pocket)) {
    yield `The pocket is ${round.pocket}, but the seeds give ${pocket}.`;
  }
  const keys = new Set();
  let [staked, won] = [0n, 0n];
  for (const bet of readObjects(round, "bets", MAX_KEYS)) {
    const key = parseKey(readText(bet, "key"));
    if (keys.has(key.text)) yield `The key ${key.text} is listed twice.`;
    keys.add(key.text);
    const stake = readStake(bet);
    const due = key.pockets.includes(pocket) ? stake * BigInt(key.returns) : 0n;
    yield* wrongAmount(`The payout on ${key.text}`, readCents(bet, "payout"), due);
    staked += stake;
    won += due;
  }
  yield* wrongAmount("The stake", readCents(round, "stake"), staked);
  yield* wrongAmount("The payout", readCents(round, "payout"), won);
}

async function* replayRide(draw, round) {
  const stake = readStake(round);
  const flips = readObjects(round, "flips", MAX_FLIPS);
  let isLost = false;
  for (const [cursor, flip] of flips.entries()) {
    if (isLost) {
      yield `Flip ${cursor + 1} was made after the ride was lost.`;
      break;
    }
    const face = faceOf((await draw(round.nonce, cursor)).u);
    if (readText(flip, "face", FACES) !== face) {
      yield `Flip ${cursor + 1} shows ${flip.face}, but the seeds give ${face}.`;
    }
    isLost = readText(flip, "call", FACES) !== face;
  }
  const ending = isLost ? "lost" : flips.length === MAX_FLIPS ? "top" : "cashed_out";
  if (readText(round, "ending", ENDINGS) !== ending) {
    yield `The ending is ${round.ending}, but should be ${ending}.`;
  }
  const due = isLost ? 0n : potOf(stake, flips.length);
  yield* wrongAmount("The payout", readCents(round, "payout"), due);
}
