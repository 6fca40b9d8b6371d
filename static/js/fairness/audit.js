// Holds the house to what this browser remembers, once a pair has left play.

import { Refusal, get, getBytes, isSamePlayer, signedOut } from "../api.js";
import { counted, element } from "../dom.js";
import { verifyArchive } from "../verifier/archive.js";
import { hasWebCrypto } from "../verifier/draws.js";
import { Unusable } from "../verifier/unusable.js";
import { sentenceOf, verifiedBox } from "../verifier/verdicts.js";
import { contradictions, missingRound } from "./contradictions.js";
import { forgetRounds, knownPair, knownPairs, knownRounds, notePair } from "./memory.js";
import { raise, shortly, showAlarms, tell, warn, withdraw } from "./notices.js";
import { brokenPromise } from "./witness.js";

const REASONS_TO_DROP_THE_NEXT_SEED = new Map([
  ["leak", "suspected a leak"],
  ["restore", "restored a backup"],
]);

let lastAudit = Promise.resolve();

/** Checks every remembered pair that has left play, and `wanted` even if it was checked before. */
export function audit(seeds, wanted) {
  const run = () => checkEndedPairs(seeds, wanted);
  lastAudit = lastAudit.then(run, run);
  return lastAudit;
}

/** For checks that nobody asked for. What fails stays due, and the next page tries again. */
export function auditQuietly(seeds) {
  return audit(seeds).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    warn("audit", `Your earlier rounds could not be checked just now. ${error.message}`);
  });
}

const hasEnded = (seeds) => (commitment) =>
  commitment !== seeds.active.server_seed_hash && commitment !== seeds.next_server_seed_hash;

async function checkEndedPairs(seeds, wanted) {
  const unchecked = knownPairs()
    .filter(([, pair]) => !pair.checked)
    .map(([commitment]) => commitment);
  let due = [...new Set(wanted ? [...unchecked, wanted] : unchecked)].filter(hasEnded(seeds));
  if (!due.length) return;
  // Asked again, and only now: another tab may have seen newer seeds than this page has.
  due = due.filter(hasEnded(await get("seeds/")));
  const listed = await pairsBackTo(due);
  for (const commitment of due) {
    const place = listed.findIndex((pair) => pair.server_seed_hash === commitment);
    if (place < 0) await reportVanished(commitment, listed);
    else await checkPair(listed[place], listed[place - 1], commitment === wanted);
    document.dispatchEvent(new Event("pair-checked"));
  }
  if (wanted && knownPair(wanted).problems) {
    notePair(wanted, { isDismissed: false });
    showAlarms({ scroll: true });
  }
}

/** The player's pairs, newest first, as far back as it takes to find all of these. */
async function pairsBackTo(commitments) {
  const listed = [];
  const isListed = (commitment) => listed.some((pair) => pair.server_seed_hash === commitment);
  for (let query = "?page_size=200"; query && !commitments.every(isListed);) {
    const page = await get(`seeds/pairs/${query}`);
    listed.push(...page.results);
    query = page.next && new URL(page.next).search;
  }
  return listed;
}

async function reportVanished(commitment, listed) {
  if (!isSamePlayer(await get("me/"))) throw signedOut();
  const { since } = knownPair(commitment);
  const isExcused = listed.some(
    (pair) => pair.retired_because === "restore" && pair.retired_at > since,
  );
  const lost = knownRounds(commitment).map(([nonce]) => missingRound(nonce));
  const vanished = "The house committed to this seed, but it never appears among your pairs.";
  raise(commitment, [vanished, ...lost], { isExcused });
  notePair(commitment, { checked: { rounds: 0 } });
}

async function checkPair(pair, successor, isWanted) {
  const commitment = pair.server_seed_hash;
  const { next, clientSeed, wasRevealed } = knownPair(commitment);
  const isExcused = pair.retired_because === "restore";
  if (next && successor?.server_seed_hash !== next) {
    raise(commitment, [brokenPromise(next, successor?.server_seed_hash ?? "none")], { isExcused });
  }
  if (pair.state !== "revealed" && !wasRevealed) return explainDelay(commitment);
  withdraw(commitment);
  if (!hasWebCrypto()) return offerServerCheck(pair, isWanted);

  // Read before the download, so that no round of another tab is forgotten without being compared.
  const remembered = knownRounds(commitment);
  const verdict = await replayArchive(commitment);
  if (verdict) {
    const { losses, lies } = await contradictions(verdict, remembered, clientSeed);
    raise(commitment, lies);
    raise(commitment, losses, { isExcused });
  }
  const rounds = verdict?.rounds.length ?? 0;
  notePair(commitment, { checked: { rounds } });
  // After a failure the remembered rounds stay, as the player's evidence.
  if (knownPair(commitment).problems) return;
  forgetRounds(
    commitment,
    remembered.map(([nonce]) => nonce),
  );
  if (rounds || isWanted) reportVerified(verdict, remembered.length, isWanted);
  const reason = REASONS_TO_DROP_THE_NEXT_SEED.get(pair.retired_because);
  if (reason) explainDroppedSeed(reason);
}

/** Raises whatever is wrong with the archive by itself, which nothing excuses. */
async function replayArchive(commitment) {
  try {
    const verdict = await verifyArchive(await getBytes(`seeds/${commitment}/archive/`));
    const problems = verdict.problems.map(sentenceOf);
    if (verdict.commitment !== commitment) {
      problems.unshift("The archive is of another seed than the one that you were shown.");
    }
    raise(commitment, problems);
    return verdict;
  } catch (error) {
    if (!(error instanceof Unusable || error.code === "not_found")) throw error;
    raise(commitment, [`The archive cannot be checked. ${error.message}`]);
    return null;
  }
}

function reportVerified(verdict, compared, isWanted) {
  const { commitment, clientSeed } = verdict;
  const rounds = verdict.rounds.length;
  let text = `The revealed seed matches the commitment ${shortly(commitment)}`;
  if (!rounds) text += " No round was played on it.";
  else if (compared === rounds)
    text += " Every result follows from the seeds, and is the one that you were shown.";
  else
    text += ` Every result follows from the seeds. This browser remembered ${counted(compared, "round")} of them to compare with what you saw. Check in your history that you played the rest.`;
  if (rounds && !knownPair(commitment).isChosenHere)
    text += ` This browser did not choose the client seed, "${clientSeed}". Unless you did, this shows only that the results were fixed before you bet.`;
  const archive = element(
    "a",
    { href: `/api/v1/seeds/${commitment}/archive/` },
    "Download the archive",
  );
  const notice = tell(
    commitment,
    verifiedBox(rounds, element("p", {}, text), element("p", {}, archive)),
  );
  if (isWanted) notice.scrollIntoView({ block: "nearest" });
}

async function explainDelay(commitment) {
  const { open_ride: ride } = await get("me/");
  const text =
    ride?.server_seed_hash === commitment
      ? "Its seed is revealed, and checked here, once your ride has ended."
      : "No ride is open on it, so its seed is due now, and its rounds are unverified. If this stays, stop playing and ask the operator.";
  warn(commitment, `Seed pair ${shortly(commitment)} is retired but still sealed. ${text}`);
}

function explainDroppedSeed(reason) {
  const text =
    "so it retired both your active seed and the one promised next. Your browser checks each as it is revealed.";
  tell("dropped", element("p", { class: "notice" }, `The house ${reason}, ${text}`));
}

function offerServerCheck(pair, isWanted) {
  if (!pair.rounds_played && !isWanted) return;
  const link = element(
    "a",
    { href: `/verify/pairs/${pair.server_seed_hash}/` },
    "Use the server’s check",
  );
  warn(
    "webcrypto",
    "This browser has no WebCrypto here (it needs HTTPS or localhost), so it cannot verify your rounds. ",
    link,
    ".",
  );
}
