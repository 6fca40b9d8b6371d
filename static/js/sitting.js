// Keeps time played, net result and balance up to date, and raises the reality check.

import { displayed, signed } from "./amounts.js";
import { freshPage } from "./api.js";
import { byId } from "./dom.js";
import { player, playerOn } from "./player.js";

const dialog = byId("reality-check");
let known, startedAt, idleAt, checkAt;

function adopt(state) {
  const inSeconds = (seconds) => Date.now() + seconds * 1000;
  known = state;
  startedAt = inSeconds(-state.secondsPlayed);
  idleAt = inSeconds(state.secondsUntilIdle);
  checkAt = inSeconds(state.secondsUntilCheck ?? Infinity);
  showAmounts();
}

function write(selector, text) {
  for (const node of document.querySelectorAll(selector)) {
    if (node.textContent !== text) node.textContent = text;
  }
}

function showAmounts() {
  write("#balance", displayed(known.balanceCents));
  write("[data-net]", signed(known.netCents));
}

async function stateOnServer() {
  const fresh = playerOn(await freshPage());
  return fresh?.account === player.account ? fresh : null;
}

/** `playedCents` is what this tab's own play has just won or lost. */
export async function showBalance(cents, playedCents) {
  const isAllOurs = cents === known.balanceCents + playedCents;
  known = { ...known, balanceCents: cents, netCents: known.netCents + playedCents };
  showAmounts();
  if (isAllOurs) return;
  // Only the server can tell play elsewhere from a refill. Its answer must not run ahead of a spin.
  const fresh = await stateOnServer();
  if (fresh?.balanceCents === known.balanceCents) adopt(fresh);
}

/** Call before a bet. After a long rest the server begins a new sitting, and the page follows. */
export async function noteActivity() {
  const fresh = Date.now() >= idleAt && (await stateOnServer());
  if (fresh) adopt(fresh);
  idleAt = Date.now() + player.idleSeconds * 1000;
}

function tick() {
  const minutes = Math.floor((Date.now() - startedAt) / 60_000);
  const hours = minutes >= 60 ? `${Math.floor(minutes / 60)} h ` : "";
  write("[data-time-played]", `${hours}${minutes % 60} min`);
  const isDue = dialog && !dialog.open && Date.now() >= checkAt;
  if (isDue && !document.querySelector(".is-busy")) dialog.showModal();
}

export function watchSitting() {
  dialog?.close();
  dialog?.addEventListener("submit", (event) => {
    if (event.submitter.name === "stop") return;
    event.preventDefault();
    checkAt = Date.now() + player.checkMinutes * 60_000;
    dialog.close();
    const answer = { method: "POST", body: new FormData(event.target), redirect: "manual" };
    // If the answer is lost, the next page merely asks again.
    fetch(event.target.action, answer).catch(() => {});
  });
  tick();
  setInterval(tick, 1000);
}

adopt(player);
