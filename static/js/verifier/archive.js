// Checks a seed pair's archive, trusting nothing in it. It shares no code with the server.

import { commitmentOf, drawsOf } from "./draws.js";
import { readInteger, readText } from "./fields.js";
import { Unusable, isObject, parseExactly, quoted } from "./unusable.js";
import { replayRound } from "./replay.js";
import { MAX_NONCE, cleanClientSeed, cleanHex, decodeFile, trimmed } from "./text.js";

const FORMAT = "fairhouse-archive/1";
const REPLAYED_AT_ONCE = 250;
const LONGEST_GAP_LISTED = 20n;

/** Throws Unusable if the bytes are not an archive, or its seed is not yet revealed. */
export async function verifyArchive(bytes) {
  const archive = readArchive(bytes);
  const { serverSeed, commitment, clientSeed, entries } = archive;
  const problems = [];
  const actual = await commitmentOf(serverSeed);
  if (actual !== commitment) {
    const detail = `The server seed hashes to ${actual}, not to the commitment ${commitment}.`;
    problems.push({ nonce: null, detail });
  }
  const rounds = entries.filter((entry, place) => {
    if (isObject(entry) && typeof entry.nonce === "bigint") return true;
    problems.push({ nonce: null, detail: `Entry ${place + 1} of the rounds has no usable nonce.` });
    return false;
  });
  const draw = await drawsOf(serverSeed, clientSeed);
  for (let start = 0; start < rounds.length; start += REPLAYED_AT_ONCE) {
    const batch = rounds.slice(start, start + REPLAYED_AT_ONCE);
    const found = await Promise.all(batch.map((round) => replayRound(draw, round)));
    batch.forEach(({ nonce }, place) => {
      for (const detail of found[place]) problems.push({ nonce, detail });
    });
  }
  for (const problem of nonceProblems(rounds, archive.roundsPlayed)) problems.push(problem);
  problems.sort((a, b) => Number((a.nonce ?? 0n) - (b.nonce ?? 0n)));
  return { serverSeed, commitment, clientSeed, rounds, problems };
}

function readArchive(bytes) {
  const text = decodeFile(bytes);
  if (!trimmed(text)) throw new Unusable("The archive is empty.");
  const archive = parseExactly(text);
  if (!isObject(archive) || !("format" in archive)) {
    throw new Unusable("This is not a Fairhouse archive: it has no format field.");
  }
  if (archive.format !== FORMAT) {
    throw new Unusable(`The format is ${quoted(archive.format)}; this verifier reads ${FORMAT}.`);
  }
  if ((archive.server_seed ?? null) === null) {
    throw new Unusable(
      "The server seed is not yet revealed. Rotate your seeds, then download this again.",
    );
  }
  const head = {
    serverSeed: cleanHex(readText(archive, "server_seed"), "server seed"),
    commitment: cleanHex(readText(archive, "server_seed_hash"), "commitment"),
    clientSeed: cleanClientSeed(readText(archive, "client_seed")),
    roundsPlayed: readInteger(archive, "rounds_played"),
  };
  if (head.roundsPlayed < 0n || head.roundsPlayed > MAX_NONCE) {
    throw new Unusable(`The rounds_played must be from 0 to ${MAX_NONCE}.`);
  }
  if (!Array.isArray(archive.rounds)) throw new Unusable("The archive has no list of rounds.");
  return { ...head, entries: archive.rounds };
}

function* nonceProblems(rounds, roundsPlayed) {
  const counts = new Map();
  for (const { nonce } of rounds) counts.set(nonce, (counts.get(nonce) ?? 0) + 1);
  const inRange = [];
  for (const [nonce, count] of counts) {
    if (nonce < 1n || nonce > roundsPlayed) {
      yield { nonce, detail: `The nonce is outside 1 to ${roundsPlayed}, the rounds played.` };
      continue;
    }
    inRange.push(nonce);
    if (count > 1) yield { nonce, detail: `The round is repeated: it appears ${count} times.` };
  }
  // Walks the gaps, not the range, which a false rounds_played could make endless.
  let due = 1n;
  for (const nonce of [...inRange.sort((a, b) => Number(a - b)), roundsPlayed + 1n]) {
    if (nonce - due > LONGEST_GAP_LISTED) {
      yield { nonce: due, detail: `The rounds ${due} to ${nonce - 1n} are missing.` };
    } else {
      for (; due < nonce; due += 1n) yield { nonce: due, detail: "The round is missing." };
    }
    due = nonce + 1n;
  }
}
