// What both games' tables do: one action at a time, with any refusal shown in place.

import { Refusal } from "./api.js";
import { byId } from "./dom.js";
import { showBalance } from "./sitting.js";
import { Unusable } from "./verifier/unusable.js";

export const form = byId("table");
export const tableData = JSON.parse(byId("table-data").textContent);

export const isBusy = () => form.classList.contains("is-busy");

export const wantsStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function announce(text, { isGain = false } = {}) {
  byId("problem").textContent = "";
  byId("outcome").textContent = text;
  byId("outcome").classList.toggle("is-gain", isGain);
}

export function showProblem(error, place = byId("problem")) {
  if (!(error instanceof Refusal || error instanceof Unusable)) throw error;
  announce("");
  place.textContent = error.message;
}

export function showFunds(cents, { playedCents = 0, isRiding = false } = {}) {
  showBalance(cents, playedCents);
  byId("refill").hidden = isRiding || cents >= tableData.leastCents;
}

/** Buttons are marked, not disabled, so that the keyboard keeps its place. */
export async function play(buttons, action) {
  if (isBusy()) return;
  const mark = (busy) => {
    form.classList.toggle("is-busy", busy);
    for (const button of buttons) button.setAttribute("aria-disabled", busy);
  };
  mark(true);
  try {
    await action();
  } catch (error) {
    showProblem(error);
  } finally {
    mark(false);
  }
}

// A key held down would otherwise be autoplay.
form.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});
