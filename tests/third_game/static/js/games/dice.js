// Dice, as verifier/contract.js asks for it.

import { readInteger, readObjects, readStake, wrongAmount } from "../verifier/fields.js";

const MAX_ROLLS = 20;

const dieOf = (u) => Math.min(Math.floor(u * 6), 5) + 1;

async function* replay(draw, round) {
  const dice = readObjects(round, "rolls", MAX_ROLLS).map((roll) => readInteger(roll, "die"));
  for (const [cursor, recorded] of dice.entries()) {
    const due = dieOf(await draw(cursor));
    if (recorded !== due) yield { code: "wrong_die", roll: cursor + 1, recorded, due };
  }
  const rolls = BigInt(dice.length);
  const pot = (readStake(round) * 3n ** rolls) / 2n ** rolls;
  yield* wrongAmount(round, "payout", dice.some((die) => die < 3) ? 0n : pot);
}

const redraw = async (draw, { roll }) => ({ roll, die: dieOf(await draw(roll - 1)) });

export const dice = {
  versions: { 1: { replay, redraw } },
  steps: ({ rolls }) => rolls.map(({ die }, cursor) => ({ roll: cursor + 1, die })),
  stepText: ({ roll, die }) => `a ${die} at roll ${roll}`,
  label: () => "Dice",
  sentences: {
    wrong_die: ({ roll, recorded, due }) =>
      `Roll ${roll} shows ${recorded}, but the seeds give ${due}.`,
  },
};
