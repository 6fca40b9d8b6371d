// Where a revealed pair's archive departs from what this browser remembers of it.

import { drawsOf, faceOf, pocketOf, rideDraws } from "../verifier/draws.js";
import { differences, summaryOf, wrongClientSeed } from "./witness.js";

export const missingRound = (nonce) =>
  `Round ${nonce}: You played it, but the house has no record of it.`;

/**
 * Sorts them into `losses`, which a restored backup could cause, and `lies`, which nothing could.
 * A restore loses the latest play. It never changes a bet, or what two seeds and a nonce give.
 */
export async function contradictions(verdict, remembered, clientSeed = verdict.clientSeed) {
  const [losses, lies] = [[], []];
  if (clientSeed !== verdict.clientSeed) {
    (verdict.rounds.length ? lies : losses).push(wrongClientSeed(verdict.clientSeed, clientSeed));
  }
  const draw = await drawsOf(verdict.serverSeed, clientSeed);
  const recorded = new Map(verdict.rounds.map((round) => [String(round.nonce), round]));
  const faulty = new Set(verdict.problems.map(({ nonce }) => String(nonce)));
  for (const [nonce, shown] of [...remembered].sort(([a], [b]) => a - b)) {
    const inRound = (text) => `Round ${nonce}: ${text}`;
    if (!recorded.has(nonce)) {
      losses.push(missingRound(nonce));
    } else {
      if (faulty.has(nonce)) continue;
      const kept = summaryOf(recorded.get(nonce));
      const changes = differences(shown, kept).map(inRound);
      const isLoss = changes.length > 0 && isCutShort(shown, kept);
      (isLoss ? losses : lies).push(...changes);
      if (!isLoss) continue;
    }
    lies.push(...(await falseDraws(draw, nonce, shown)).map(inRound));
  }
  return { losses, lies };
}

/** Whether the house kept the start of a ride that this browser saw go further. */
const isCutShort = (shown, kept) =>
  shown.game === "koban" && !differences({ ...kept, payout: null }, shown).length;

/** For play that the archive lacks, only the seeds can say whether it was shown truly. */
async function falseDraws(draw, nonce, { game, steps }) {
  const truths =
    game === "koban"
      ? (await rideDraws(draw, nonce)).map(({ u }, at) => `flip ${at + 1} ${faceOf(u)}`)
      : [`pocket ${pocketOf((await draw(nonce, 0)).u)}`];
  return truths.flatMap((truth, at) =>
    at < steps.length && steps[at].split(" (")[0] !== truth
      ? [`You were shown ${steps[at]}, but the seeds give ${truth}.`]
      : [],
  );
}
