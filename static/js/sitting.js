// Keeps time played, net result and balance up to date, and raises the reality check.

import { displayed, signed } from "./amounts.js";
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
}

function write(selector, text) {
  for (const node of document.querySelectorAll(selector)) {
    if (node.textContent !== text) node.textContent = text;
  }
}

export function showBalance(cents) {
  write("#balance", displayed(cents));
  write("[data-net]", signed(known.netCents + cents - known.balanceCents));
}

/** Call before a bet. After a long rest the server begins a new sitting, and the page follows. */
export async function noteActivity() {
  if (Date.now() >= idleAt) {
    const html = await fetch(location.pathname).then(
      (reply) => reply.text(),
      () => "",
    );
    const fresh = playerOn(new DOMParser().parseFromString(html, "text/html"));
    if (fresh?.account === player.account) {
      adopt(fresh);
      showBalance(fresh.balanceCents);
    }
  }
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
