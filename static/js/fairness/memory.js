// What this browser was shown, by account. Each round has its own entry, so tabs cannot clash.
// Entries are data, never sentences, so that they read the same in every language.
//
// pair:<commitment>           { version, clientSeed, isChosenHere, next, since, wasRevealed,
//                               dueAt, checked, isUnseen, problems, isExcused, isDismissed }
// round:<commitment>:<nonce>  { version, id, game, rules_version, stake, payout, steps }

import { player } from "../player.js";

const PREFIX = `fairhouse:${player.account}:`;
const VERSION = 2;
// Version 1, which has no number, kept steps and problems as English sentences.
const STEPS_OF_VERSION_1 = [
  /^pocket (?<pocket>.*)$/s,
  /^flip (?<flip>\d+) (?<face>.*) \(called (?<call>.*)\)$/s,
  /^(?<stake>.*) on (?<key>.*) paying (?<payout>.*)$/s,
];

// Takes what localStorage will not, so that this page at least can still check its own rounds.
const unsaved = new Map();

export const isForgetful = () => unsaved.size > 0;

function stepOfVersion1(text) {
  const { groups } = STEPS_OF_VERSION_1.map((form) => form.exec(text)).find(Boolean);
  return { ...groups };
}

function upgraded(entry) {
  if (entry?.steps && !entry.version) {
    return { ...entry, rules_version: 1, steps: entry.steps.map(stepOfVersion1) };
  }
  // By shape, not by number: a tab left open since version 1 may add a sentence to a later entry.
  const asFinding = (text) => (typeof text === "string" ? { code: "as_written", text } : text);
  return entry?.problems ? { ...entry, problems: entry.problems.map(asFinding) } : entry;
}

function read(name) {
  try {
    return unsaved.get(name) ?? upgraded(JSON.parse(localStorage.getItem(PREFIX + name)));
  } catch {
    return null;
  }
}

function write(name, facts) {
  const value = { ...facts, version: VERSION };
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}

function storedNames() {
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return ours.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

function entries(start) {
  const names = [...new Set([...storedNames(), ...unsaved.keys()])];
  const wanted = names.filter((name) => name.startsWith(start));
  return wanted.map((name) => [name.slice(start.length), read(name)]).filter(([, value]) => value);
}

export const knownPairs = () => entries("pair:");

export const knownPair = (commitment) => read(`pair:${commitment}`) ?? {};

export function notePair(commitment, facts) {
  write(`pair:${commitment}`, { ...knownPair(commitment), ...facts });
}

/** As [nonce, round], in the order of play. */
export const knownRounds = (commitment) =>
  entries(`round:${commitment}:`)
    .map(([nonce, round]) => [Number(nonce), round])
    .sort(([a], [b]) => a - b);

export const knownRound = (commitment, nonce) => read(`round:${commitment}:${nonce}`);

export const noteRound = (commitment, nonce, seen) => write(`round:${commitment}:${nonce}`, seen);

/** Takes what `knownRounds` gave. */
export function forgetRounds(commitment, rounds) {
  for (const name of rounds.map(([nonce]) => `round:${commitment}:${nonce}`)) {
    if (!unsaved.delete(name)) localStorage.removeItem(PREFIX + name);
  }
}
