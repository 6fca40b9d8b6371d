// The JSON API, called so that no action can happen twice.

import { player } from "./player.js";
import { hex } from "./verifier/draws.js";

const RETRY_PAUSES_MS = [300, 1000, 2500];
const PATIENCE_MS = 20_000;

// An action keeps its key until one succeeds, since a lost reply may hide a bet that was played.
const keysInDoubt = new Map();

export class Refusal extends Error {
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export const randomText = () => hex(crypto.getRandomValues(new Uint8Array(16)));

const parsed = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

export const getBytes = (path) => send(path, {}, (bytes) => bytes);

export const get = (path) => send(path, {}, parsed);

export async function post(path, fields = {}) {
  const body = JSON.stringify(fields);
  const action = path + body;
  if (!keysInDoubt.has(action)) keysInDoubt.set(action, randomText());
  const headers = {
    "Content-Type": "application/json",
    "Idempotency-Key": keysInDoubt.get(action),
    // The page's token, not the cookie's: a tab left open by one account must not act for the next.
    "X-CSRFToken": player.csrfToken,
  };
  const reply = await send(path, { method: "POST", headers, body }, parsed);
  if (!path.startsWith("seeds/")) keysInDoubt.clear();
  keysInDoubt.delete(action);
  return reply;
}

/** This page as the server would draw it now, or an empty one if it cannot be had. */
export async function freshPage() {
  const html = await fetch(location.pathname)
    .then((reply) => reply.text())
    .catch(() => "");
  return new DOMParser().parseFromString(html, "text/html");
}

/** Whether the browser is still signed in as the player that this page was drawn for. */
export const isSamePlayer = (me) => me.username === player.username;

export const signedOut = () =>
  new Refusal("not_authenticated", "Your sign-in has changed. Reload this page to go on.");

async function send(path, options, read) {
  for (const wait of [0, ...RETRY_PAUSES_MS]) {
    if (wait) await pause(wait);
    try {
      const signal = AbortSignal.timeout(PATIENCE_MS);
      const response = await fetch(`/api/v1/${path}`, { ...options, signal, cache: "no-store" });
      const bytes = new Uint8Array(await response.arrayBuffer());
      if (response.ok) return read(bytes);
      if (response.status === 401 || response.status === 403) throw signedOut();
      if (response.status < 500) throw new Refusal(parsed(bytes).code, parsed(bytes).detail);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
  }
  const advice = options.body ? " Press the same button again: it cannot count twice." : "";
  throw new Refusal("unavailable", `The house did not answer.${advice}`);
}
