// Each way in which a recorded round differs from what the seeds and the rules give.

import { rulesOf } from "./contract.js";
import { readInteger, readText } from "./fields.js";
import { Unusable, quoted, shortened } from "./unusable.js";

export async function replayRound(draw, round, definitions) {
  const findings = [];
  try {
    const [name, version] = [quoted(readText(round, "game")), readInteger(round, "rules_version")];
    const rules = rulesOf(round, draw, definitions);
    const found = rules?.replay() ?? [{ code: "no_rules", name, version }];
    for await (const finding of found) findings.push(finding);
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    findings.push(error.cause);
  }
  const { nonce, game } = round;
  return findings.map((finding) => ({ nonce, game: shortened(game), ...finding }));
}
