// The roulette table. It takes over the form's own buttons, which also work without it.

import { centsOf, displayed, signed, typedCents } from "../amounts.js";
import { byId, element } from "../dom.js";
import { bet, prepareSeeds } from "../fairness/seeds.js";
import { noteActivity } from "../sitting.js";
import { announce, form, isBusy, play, showFunds, showProblem, tableData } from "../table.js";
import { centsText } from "../verifier/fields.js";
import { Unusable } from "../verifier/unusable.js";
import { colourOf, parseKey } from "../games/roulette-keys.js";
import { markPockets, nameOf, showChips, watchFelt } from "./felt.js";
import { Slip, typedKeys } from "./slip.js";
import { showLanding, spinTo } from "./wheel.js";

let slip = new Slip(tableData);
let { lastSpin } = tableData;

const chipCents = () => typedCents(form.elements.chip.value);
const amountCell = (cents) => element("td", { class: "number" }, displayed(cents));
const betCell = (key) =>
  element("td", {}, `${nameOf(key)} `, element("code", { class: "muted" }, key));

const EDITS = {
  undo: () => slip.undo(),
  clear: () => slip.replace([]),
  double: () => slip.place([...slip.stakes]),
  repeat() {
    if (!lastSpin) throw new Unusable("There is no earlier spin to repeat.");
    slip.replace(lastSpin.bets.map(({ key, stake }) => [key, centsOf(stake)]));
  },
};

function showSlip() {
  const rows = [...slip.stakes].map(([key, cents]) => {
    const attributes = {
      class: "remove",
      name: "remove",
      value: key,
      "aria-label": `Remove ${nameOf(key)}`,
    };
    const remove = element("td", {}, element("button", attributes, "×"));
    return element("tr", {}, betCell(key), amountCell(cents), remove);
  });
  byId("slip").tBodies[0].replaceChildren(...rows);
  byId("slip").hidden = !rows.length;
  byId("slip-empty").hidden = rows.length > 0;
  for (const total of form.querySelectorAll("[data-total]"))
    total.textContent = displayed(slip.total);
  showChips(slip.stakes);
}

/** Applies a change to the slip, and says whether it was allowed. */
function edit(change, { key, problemPlace } = {}) {
  if (isBusy()) return false;
  byId("typed-problem").textContent = "";
  try {
    change();
  } catch (error) {
    showProblem(error, problemPlace);
    return false;
  }
  showSlip();
  markPockets("is-landed", []);
  const placed = key ? `${displayed(slip.stakes.get(key))} on ${nameOf(key)}. ` : "";
  announce(slip.total ? `${placed}Total ${displayed(slip.total)}.` : "The felt is clear.");
  return true;
}

function addTyped(problemPlace) {
  const keys = typedKeys(byId("keys").value);
  if (!keys.length) return true;
  return edit(
    () => {
      const cents = byId("stake").value.trim() ? typedCents(byId("stake").value) : chipCents();
      slip.place(keys.map((key) => [parseKey(key).text, cents]));
      byId("keys").value = "";
    },
    { problemPlace },
  );
}

async function spin() {
  if (!slip.total) throw new Unusable("Place a chip on the felt first.");
  announce("No more bets…");
  const bets = [...slip.stakes].map(([key, cents]) => ({ key, stake: centsText(cents) }));
  const listed = (all) =>
    all
      .map(({ key, stake }) => `${stake} on ${key}`)
      .sort()
      .join(", ");
  await noteActivity();
  const round = await bet("roulette/spins/", { bets }, (reply) => [
    ["bets", listed(bets), listed(reply.bets)],
  ]);
  await spinTo(round.pocket);
  await showResult(round);
}

function showResult(round) {
  const [stake, payout] = [centsOf(round.stake), centsOf(round.payout)];
  const [colour, isGain] = [colourOf(round.pocket), payout > stake];
  lastSpin = round;
  slip = new Slip(tableData);
  showSlip();
  showFunds(centsOf(round.balance_after), { playedCents: payout - stake });
  markPockets("is-landed", [round.pocket]);

  byId("recent").prepend(element("li", { class: `pocket ${colour}` }, round.pocket));
  byId("recent").children[tableData.recentNumbers]?.remove();
  const rows = round.bets.map((settled) => {
    const [staked, paid] = [centsOf(settled.stake), centsOf(settled.payout)];
    const look = isGain && paid ? { class: "is-gain" } : {};
    return element("tr", look, betCell(settled.key), amountCell(staked), amountCell(paid));
  });
  byId("settled-bets").replaceChildren(...rows);
  byId("last-spin-link").href = `/history/${round.id}/`;
  byId("last-spin").hidden = false;
  byId("no-spin").hidden = true;

  const result = isGain
    ? `You win ${displayed(payout)}`
    : `${payout ? displayed(payout) : "Nothing"} back`;
  announce(`${round.pocket} ${colour}. ${result}, net ${signed(payout - stake)}.`, { isGain });
  return showLanding(round.pocket, { isGain });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  if (name === "place") edit(() => slip.place([[value, chipCents()]]), { key: value });
  else if (name === "remove") edit(() => slip.remove(value));
  else if (value === "add") addTyped(byId("typed-problem"));
  else if (value !== "spin") edit(EDITS[value]);
  else if (addTyped()) play([byId("spin")], spin);
});

// The second half of a double click would otherwise meet an empty slip, and hide the result.
byId("spin").addEventListener(
  "click",
  (event) => event.detail > 1 && !slip.total && event.preventDefault(),
);

watchFelt({ onRemove: (key) => edit(() => slip.remove(key)) });
// Chips placed before this script arrived came back in the form.
const posted = form.elements.slip.value
  .split(" ")
  .filter(Boolean)
  .map((chip) => chip.split("="));
if (posted.length) edit(() => slip.place(posted.map(([key, stake]) => [key, centsOf(stake)])));
prepareSeeds();
