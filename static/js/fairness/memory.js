// What this browser was shown, by account. Each round has its own entry, so tabs cannot clash.
//
// pair:<commitment>           { clientSeed, isChosenHere, next, since, wasRevealed, checked,
//                               problems, isExcused, isDismissed }
// round:<commitment>:<nonce>  { id, game, stake, payout, steps }

import { player } from "../player.js";

const PREFIX = `fairhouse:${player.account}:`;

// Takes what localStorage will not, so that this page at least can still check its own rounds.
const unsaved = new Map();

export const isForgetful = () => unsaved.size > 0;

function read(name) {
  try {
    return unsaved.get(name) ?? JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

function write(name, value) {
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

export const knownRounds = (commitment) => entries(`round:${commitment}:`);

export const knownRound = (commitment, nonce) => read(`round:${commitment}:${nonce}`);

export const noteRound = (commitment, nonce, seen) => write(`round:${commitment}:${nonce}`, seen);

export function forgetRounds(commitment, nonces) {
  for (const name of nonces.map((nonce) => `round:${commitment}:${nonce}`)) {
    if (!unsaved.delete(name)) localStorage.removeItem(PREFIX + name);
  }
}
