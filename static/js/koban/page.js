// The Koban table. The server holds the ride; this page only asks it for the next step.

import { centsOf, fieldText, typedCents } from "../amounts.js";
import { get, isSamePlayer, signedOut, unanswered } from "../api.js";
import { byId } from "../dom.js";
import { auditQuietly } from "../fairness/audit.js";
import { bet, playOn, shownSeeds } from "../fairness/seeds.js";
import { witnessRound } from "../fairness/witness.js";
import { gettext } from "../i18n.js";
import { noteActivity } from "../sitting.js";
import {
  announce,
  form,
  isBusy,
  openTable,
  play,
  showFunds,
  showProblem,
  tableData,
} from "../table.js";
import { centsText } from "../verifier/fields.js";
import { celebrate, flipTo, isOpen, showOffer, showRide, storyOf } from "./view.js";

const MOVED_ELSEWHERE = ["ride_open", "ride_closed", "stale_flip"];

const stakeField = byId("stake");
let { ride } = tableData;

/** An open stake counts as lost. */
const netOf = ({ stake, payout }) => centsOf(payout ?? "0.00") - centsOf(stake);

/** A late reply's balance may be old, so it is not shown. */
async function adopt(latest, { balance = latest.balance_after, preface = "", isLate } = {}) {
  const playedCents = netOf(latest) - (latest.id === ride?.id ? netOf(ride) : 0);
  ride = latest;
  showRide(ride);
  if (!isLate) showFunds(centsOf(balance), playedCents);
  announce(`${preface} ${storyOf(ride)}`.trim(), { isGain: netOf(ride) > 0, isLate });
  if (ride.ending === "top") await celebrate();
  if (!isOpen(ride)) auditQuietly(shownSeeds());
  // The server draws the ladder, which belongs to one version of the rules.
  const version = isOpen(ride) ? ride.rules_version : tableData.newRideVersion;
  if (version !== tableData.ladderVersion) location.assign(form.getAttribute("action"));
}

async function showRound(round, options) {
  if (round.ending !== "cashed_out") await flipTo(round.flips.at(-1).face);
  await adopt(round, options);
}

async function buy(call) {
  const cents = typedCents(stakeField.value);
  const stake = centsText(cents);
  showOffer(cents);
  announce(gettext("You call %(call)s…", { call }));
  await noteActivity();
  const expected = [
    ["stake", "stake", stake],
    ["call", "flips.0.call", call],
  ];
  await showRound(await bet("koban/rides/", { stake, call }, expected));
}

async function flip(call) {
  announce(gettext("You call %(call)s…", { call }));
  await noteActivity();
  const number = ride.flips.length + 1;
  const reply = await playOn(ride, `koban/rides/${ride.id}/flips/`, { call, flip: number }, [
    ["flip", "flips.length", number],
    ["call", `flips.${number - 1}.call`, call],
  ]);
  // A flip moves no money, so the ride's own balance may be older than a spin in another tab.
  const [me] = await Promise.all([
    isOpen(reply) && get("me/").catch(() => null),
    flipTo(reply.flips.at(-1).face),
  ]);
  await adopt(reply, { balance: me?.balance });
}

async function cashOut() {
  const expected = [["ending", "ending", "cashed_out"]];
  await adopt(await playOn(ride, `koban/rides/${ride.id}/cashout/`, {}, expected));
}

/** Follows a ride that another tab or device has moved on, and says whether one had. */
async function catchUp() {
  const [before, wasBusy] = [ride, isBusy()];
  const me = await get("me/");
  if (!isSamePlayer(me)) throw signedOut();
  const open = me.open_rounds.find(({ game }) => game === tableData.game);
  const latest = open ?? (isOpen(ride) ? await get(`rounds/${ride.id}/`) : ride);
  if (ride !== before || isBusy() !== wasBusy) return false;
  if (JSON.stringify(latest) === JSON.stringify(ride)) return false;
  witnessRound(latest);
  const preface = gettext("Your ride has moved on elsewhere.");
  await adopt(latest, { balance: me.balance, preface });
  return true;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  if (value === "show_pots") return;
  const step = name !== "call" ? cashOut : isOpen(ride) ? flip : buy;
  play(async () => {
    try {
      await step(value);
    } catch (error) {
      if (!(MOVED_ELSEWHERE.includes(error.code) && (await catchUp()))) throw error;
    }
  });
});

/** Shows the stake in the field on the calls, with its pots, once it can be read. */
function previewStake({ complain }) {
  if (isBusy()) return;
  try {
    showOffer(typedCents(stakeField.value));
    byId("problem").textContent = "";
  } catch (error) {
    showOffer(0);
    if (complain) showProblem(error);
  }
}

function scaleStake(factor) {
  if (isBusy()) return;
  try {
    const cents = Math.round(typedCents(stakeField.value) * factor);
    stakeField.value = fieldText(
      Math.min(Math.max(cents, tableData.leastCents), tableData.mostCents),
    );
    previewStake({ complain: false });
  } catch (error) {
    showProblem(error);
  }
}

// Typed while the calls could not follow it, a stake would differ from the one that they show.
stakeField.addEventListener("beforeinput", (event) => isBusy() && event.preventDefault());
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
  if (!document.hidden && !isBusy() && !unanswered()) catchUp().catch(showProblem);
});

if (isOpen(ride)) witnessRound(ride);
// A stake may have been typed before this script arrived.
else if (stakeField.value !== stakeField.defaultValue) previewStake({ complain: false });
for (const risk of form.querySelectorAll("[data-risk]")) risk.hidden = false;
openTable(showRound);
