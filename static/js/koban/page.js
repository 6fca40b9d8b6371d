// The Koban table. The server holds the ride; this page only asks it for the next step.

import { centsOf, typedCents } from "../amounts.js";
import { get, isSamePlayer, post, signedOut } from "../api.js";
import { byId } from "../dom.js";
import { auditQuietly } from "../fairness/audit.js";
import { bet, prepareSeeds, shownSeeds } from "../fairness/seeds.js";
import { witnessRound } from "../fairness/witness.js";
import { noteActivity } from "../sitting.js";
import { announce, form, isBusy, play, showFunds, showProblem, tableData } from "../table.js";
import { centsText } from "../verifier/fields.js";
import { flipTo, isOpen, showLadder, showRide, storyOf } from "./view.js";

const MOVED_ELSEWHERE = ["ride_open", "ride_closed", "stale_flip"];

const stakeField = byId("stake");
const buttons = [byId("cash-out"), ...form.querySelectorAll(".call")];
let { ride } = tableData;

/** An open stake counts as lost. */
const netOf = ({ stake, payout }) => centsOf(payout ?? "0.00") - centsOf(stake);

function adopt(latest, balance = latest.balance_after, preface = "") {
  const playedCents = netOf(latest) - (latest.id === ride?.id ? netOf(ride) : 0);
  ride = latest;
  showRide(ride);
  showFunds(centsOf(balance), { playedCents, isRiding: isOpen(ride) });
  announce(preface + storyOf(ride), { isGain: netOf(ride) > 0 });
}

async function buy(call) {
  const stake = centsText(typedCents(stakeField.value));
  const asked = (reply) => [
    ["stake", stake, reply.stake],
    ["call", call, reply.flips.at(-1).call],
  ];
  return bet("koban/rides/", { stake, call }, asked);
}

async function goOn(action, fields, asked) {
  const reply = await post(`koban/rides/${ride.id}/${action}/`, fields);
  witnessRound(reply, { commitment: ride.server_seed_hash, asked: asked(reply) });
  return reply;
}

async function flip(call) {
  announce(`You call ${call}…`);
  await noteActivity();
  if (!isOpen(ride)) {
    const bought = await buy(call);
    byId("trail").replaceChildren();
    showLadder(centsOf(bought.stake));
    await flipTo(bought.flips.at(-1).face);
    return adopt(bought);
  }
  const number = ride.flips.length + 1;
  const asked = (reply) => [
    ["flip", `${number} ${call}`, `${reply.flips.length} ${reply.flips.at(-1).call}`],
  ];
  const reply = await goOn("flips", { call, flip: number }, asked);
  // A flip moves no money, so the ride's own balance may be older than a spin in another tab.
  const [me] = await Promise.all([
    isOpen(reply) && get("me/").catch(() => null),
    flipTo(reply.flips.at(-1).face),
  ]);
  return adopt(reply, me?.balance);
}

async function cashOut() {
  adopt(await goOn("cashout", {}, (reply) => [["ending", "cashed_out", reply.ending]]));
}

/** Follows a ride that another tab or device has moved on, and says whether one had. */
async function catchUp() {
  const [before, wasBusy] = [ride, isBusy()];
  const me = await get("me/");
  if (!isSamePlayer(me)) throw signedOut();
  const latest = me.open_ride ?? (isOpen(ride) ? await get(`rounds/${ride.id}/`) : ride);
  if (ride !== before || isBusy() !== wasBusy) return false;
  if (JSON.stringify(latest) === JSON.stringify(ride)) {
    showFunds(centsOf(me.balance), { isRiding: isOpen(ride) });
    return false;
  }
  witnessRound(latest);
  adopt(latest, me.balance, "Your ride has moved on elsewhere. ");
  return true;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  if (value === "show_pots") return;
  play(buttons, async () => {
    try {
      await (name === "call" ? flip(value) : cashOut());
    } catch (error) {
      if (!(MOVED_ELSEWHERE.includes(error.code) && (await catchUp()))) throw error;
    }
    if (!isOpen(ride)) auditQuietly(shownSeeds());
  });
});

/** Shows the pots for the stake in the field, once it can be read. */
function previewStake({ complain }) {
  if (isBusy()) return;
  try {
    const cents = typedCents(stakeField.value);
    if (cents) showLadder(cents);
    byId("problem").textContent = "";
  } catch (error) {
    if (complain) showProblem(error);
  }
}

function scaleStake(factor) {
  try {
    const cents = Math.round(typedCents(stakeField.value) * factor);
    stakeField.value = centsText(
      Math.min(Math.max(cents, tableData.leastCents), tableData.mostCents),
    );
    previewStake({ complain: false });
  } catch (error) {
    showProblem(error);
  }
}

stakeField.addEventListener("input", () => previewStake({ complain: false }));
stakeField.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  previewStake({ complain: true });
});
byId("show-pots").hidden = true;
for (const button of form.querySelectorAll("[data-scale]")) {
  button.hidden = false;
  button.addEventListener("click", () => scaleStake(Number(button.dataset.scale)));
}
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !isBusy()) catchUp().catch(showProblem);
});

if (isOpen(ride)) witnessRound(ride);
prepareSeeds();
