// Draws the Koban table for a ride, and flips its coin.

import { centsOf, displayed } from "../amounts.js";
import { pause } from "../api.js";
import { byId, element } from "../dom.js";
import { tableData, wantsStillness } from "../table.js";

const FLIP_MS = 1100;
// Even with nothing to watch, a flip outlasts a double click.
const STILL_FLIP_MS = 500;

export const isOpen = (ride) => ride?.status === "open";

const potCents = (stake, wins) =>
  Number((BigInt(stake) * BigInt(tableData.rungHundredths[wins])) / 100n);

export async function flipTo(face) {
  const coin = byId("coin");
  const [from, to] = [coin.dataset.face, face].map((side) => (side === "ura" ? 180 : 0));
  if (wantsStillness()) {
    await pause(STILL_FLIP_MS);
  } else {
    const tossed = { translate: ["0 0", "0 -12%", "0 0"], scale: [1, 1.12, 1] };
    const turned = { transform: [`rotateY(${from}deg)`, `rotateY(${to + 1440}deg)`] };
    coin.animate(tossed, { duration: FLIP_MS, easing: "ease-in-out" });
    await coin.animate(turned, { duration: FLIP_MS, easing: "cubic-bezier(.3, .4, .4, 1)" })
      .finished;
  }
  coin.dataset.face = face;
}

/** `ride` is the one whose progress to mark, if any. */
export function showLadder(stake, ride) {
  const won = ride?.flips.filter(({ call, face }) => call === face).length ?? 0;
  byId("ladder-stake").textContent = displayed(stake);
  byId("next-pot").textContent = displayed(potCents(stake, isOpen(ride) ? won + 1 : 1));
  for (const row of byId("ladder").tBodies[0].rows) {
    const wins = Number(row.dataset.wins);
    const pot = potCents(stake, wins);
    row.querySelector("[data-pot]").textContent = displayed(pot);
    row.querySelector("[data-return]").textContent =
      `${((pot / (stake * 2 ** wins)) * 100).toFixed(1)}%`;
    row.classList.toggle("climbed", wins <= won);
    if (isOpen(ride) && wins === won) row.setAttribute("aria-current", "step");
    else row.removeAttribute("aria-current");
  }
}

export function showRide(ride) {
  const hadFocus = document.activeElement === byId("cash-out");
  byId("coin").dataset.face = ride.flips.at(-1).face;
  const faces = ride.flips.map(({ call, face }) =>
    element("li", { class: `face ${face}${call === face ? "" : " missed"}` }, face),
  );
  byId("trail").replaceChildren(...faces);
  byId("pot").textContent = displayed(centsOf(ride.pot));
  byId("cash-out").hidden = !isOpen(ride);
  byId("buying").hidden = isOpen(ride);
  byId("stake").value = ride.stake;
  showLadder(centsOf(ride.stake), ride);
  // Not to a call, where one more Enter would be a new bet.
  if (hadFocus && !isOpen(ride)) byId("buying").focus({ preventScroll: true });
}

export function storyOf(ride) {
  const { call, face } = ride.flips.at(-1);
  const [stake, pot] = [ride.stake, ride.pot].map((amount) => displayed(centsOf(amount)));
  const fell = face === "omote" ? "Omote" : "Ura";
  if (isOpen(ride)) return `${fell}. The pot is ${pot}: cash out or ride on.`;
  if (ride.ending === "lost")
    return `${fell}, and you called ${call}. The stake of ${stake} is lost.`;
  if (ride.ending === "top") return `Ten in a row. ${pot} is paid to you.`;
  return `Cashed out ${pot} on a stake of ${stake}.`;
}
