// Notes each commitment and result as it is shown, and objects at once if the story changes.

import { commitmentOf, hasWebCrypto } from "../verifier/draws.js";
import { isForgetful, knownPair, knownRound, notePair, noteRound } from "./memory.js";
import { raise, shortly, warn } from "./notices.js";

export function witnessSeeds({ active, next_server_seed_hash: next }) {
  const commitment = active.server_seed_hash;
  const since = active.activated_at;
  const first = { clientSeed: active.client_seed, next, since, ...knownPair(commitment) };
  notePair(commitment, first);
  notePair(next, { since, ...knownPair(next) });
  if (first.clientSeed !== active.client_seed) {
    raise(commitment, [wrongClientSeed(active.client_seed, first.clientSeed)]);
  }
  if (first.next !== next) {
    raise(commitment, [
      `The next commitment was ${shortly(first.next)}, and is now ${shortly(next)}`,
    ]);
  }
}

export const wrongClientSeed = (given, known) =>
  `The house gives the client seed as "${given}", but it was "${known}".`;

export const brokenPromise = (promised, given) =>
  `The house promised that seed ${shortly(promised)} would come next, but ${shortly(given)} did.`;

export async function witnessRotation(before, clientSeed, { active, revealed }) {
  const [ended, promised] = [before.active.server_seed_hash, before.next_server_seed_hash];
  notePair(active.server_seed_hash, { clientSeed, isChosenHere: true });
  notePair(ended, { wasRevealed: true });
  if (active.server_seed_hash !== promised) {
    raise(ended, [brokenPromise(promised, active.server_seed_hash)]);
  }
  if (hasWebCrypto() && (await commitmentOf(revealed.server_seed)) !== ended) {
    raise(ended, ["The revealed server seed does not match the commitment that you were shown."]);
  }
}

/** `asked` lists, as [name, sent, answered], what the reply must repeat from the request. */
export function witnessRound(round, { commitment = round.server_seed_hash, asked = [] } = {}) {
  const [seen, earlier] = [summaryOf(round), knownRound(commitment, round.nonce)];
  const isOldNews = earlier && !differences(seen, earlier).length;
  const changes = earlier && !isOldNews ? differences(earlier, seen) : [];
  if (!isOldNews && !changes.length) {
    noteRound(commitment, round.nonce, seen);
    notePair(commitment, {
      clientSeed: round.client_seed,
      ...knownPair(commitment),
      checked: null,
    });
  }
  for (const [name, sent, answered] of [
    ["commitment", commitment, round.server_seed_hash],
    ...asked,
  ]) {
    if (sent !== answered)
      changes.push(`You sent the ${name} ${sent}, but the reply has ${answered}.`);
  }
  raise(
    commitment,
    changes.map((change) => `Round ${round.nonce}: ${change}`),
  );
  if (isForgetful()) {
    warn(
      "storage",
      "This browser’s storage is full or off, so it will forget these rounds when you leave the page. Rotate before you go to have them compared with what you saw.",
    );
  }
}

/** What a round showed. Takes a reply's round, or an archive's. */
export function summaryOf(round) {
  const steps = round.flips?.map(
    (flip, at) => `flip ${at + 1} ${flip.face} (called ${flip.call})`,
  ) ?? [
    `pocket ${round.pocket}`,
    ...round.bets.map((bet) => `${bet.stake} on ${bet.key} paying ${bet.payout}`),
  ];
  return { id: round.id, game: round.game, stake: round.stake, payout: round.payout, steps };
}

/** A ride that was open when last seen may have gone further, on this device or another. */
export function differences(shown, recorded) {
  const wasOpen = shown.payout === null;
  const count = wasOpen ? shown.steps.length : Math.max(shown.steps.length, recorded.steps.length);
  const facts = Array.from({ length: count }, (_, at) => [shown.steps[at], recorded.steps[at]]);
  for (const name of ["id", "game", "stake", ...(wasOpen ? [] : ["payout"])]) {
    facts.push([`${name} ${shown[name]}`, `${name} ${recorded[name]}`]);
  }
  return facts
    .filter(([then, now]) => then !== now)
    .map(
      ([then = "nothing", now = "nothing"]) =>
        `You were shown ${then}, but the house now records ${now}.`,
    );
}
