// The felt: its chips, the pockets that a spot covers, and reaching a spot by finger or keyboard.

import { centsOf, chipText } from "../amounts.js";
import { byId } from "../dom.js";
import { parseKey } from "../games/roulette-keys.js";
import { gettext } from "../i18n.js";
import { isBusy } from "../table.js";

const felt = byId("felt");
const spots = new Map([...felt.querySelectorAll(".spot")].map((spot) => [spot.dataset.key, spot]));
const chipValues = [...document.getElementsByName("chip")].map((chip) => centsOf(chip.value));
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function nameOf(key) {
  if (spots.has(key)) return spots.get(key).dataset.name;
  const { title } = parseKey(key);
  return `${title[0].toUpperCase()}${title.slice(1)} ${key.split(":")[1]}`;
}

/** `amounts` holds cents by key: what is staked, or what the last spin paid. */
export function showChips(amounts, { arePaid = false } = {}) {
  felt.classList.toggle("is-paid", arePaid);
  for (const [key, spot] of spots) {
    const [chip, cents] = [spot.lastElementChild, amounts.get(key)];
    const said = { bet: nameOf(key), amount: cents ? chipText(cents) : "" };
    if (!cents && !chip.textContent) continue;
    chip.textContent = said.amount;
    chip.dataset.rank = chipValues.findLastIndex((value) => value <= cents);
    const label = arePaid
      ? gettext("%(bet)s, %(amount)s paid", said)
      : gettext("%(bet)s, %(amount)s staked", said);
    spot.setAttribute("aria-label", cents ? label : said.bet);
  }
}

export function markPockets(className, pockets) {
  for (let pocket = 0; pocket <= 36; pocket += 1) {
    spots.get(`n:${pocket}`).classList.toggle(className, pockets.includes(pocket));
  }
}

function point(spot) {
  const key = spot && parseKey(spot.dataset.key);
  markPockets("is-covered", key?.pockets ?? []);
  byId("pointed-at").textContent = key
    ? gettext("%(bet)s returns ×%(times)s", { bet: nameOf(key.text), times: key.returns })
    : "";
}

/** A finger hides its spot. So pressing names the bet, sliding corrects, and lifting places. */
function watchFingers(onPlace) {
  const loupe = byId("loupe");
  let [isDown, pressed] = [false, null];

  function press(touch) {
    const under = touch && document.elementFromPoint(touch.clientX, touch.clientY);
    pressed?.classList.remove("is-pressed");
    pressed = isBusy() ? null : under?.closest(".spot");
    pressed?.classList.add("is-pressed");
    point(pressed);
    loupe.hidden = !pressed;
    if (!pressed) return;
    loupe.textContent = byId("pointed-at").textContent;
    loupe.style.setProperty("--x", `${touch.clientX}px`);
    loupe.style.setProperty("--y", `${touch.clientY}px`);
  }

  function follow({ type, touches }) {
    // A second finger is a pinch, not a bet.
    isDown = touches.length === 1 && (isDown || type === "touchstart");
    press(isDown ? touches[0] : null);
  }

  felt.addEventListener("touchstart", follow, { passive: true });
  felt.addEventListener("touchmove", follow, { passive: true });
  felt.addEventListener("touchcancel", follow);
  felt.addEventListener("touchend", (event) => {
    // The click that would follow goes where the browser guesses, which may be the next spot.
    if (event.cancelable) event.preventDefault();
    const key = pressed?.dataset.key;
    isDown = false;
    press(null);
    if (key) onPlace(key);
  });
  return () => isDown;
}

/** The nearest spot that way which lies in line with this one. */
function neighbour(spot, [dx, dy]) {
  const centre = (box) => [box.x + box.width / 2, box.y + box.height / 2];
  const from = spot.getBoundingClientRect();
  const [x, y] = centre(from);
  let [best, least] = [spot, Infinity];
  for (const other of spots.values()) {
    const box = other.getBoundingClientRect();
    const [otherX, otherY] = centre(box);
    const ahead = (otherX - x) * dx + (otherY - y) * dy;
    const aside = Math.abs(dx ? otherY - y : otherX - x);
    const breadth = dx ? Math.max(box.height, from.height) : Math.max(box.width, from.width);
    const distance = ahead + aside;
    if (ahead > 2 && aside <= breadth / 2 + 1 && distance < least)
      [best, least] = [other, distance];
  }
  return best;
}

/** One stop for the Tab key, not 157. */
function makeTabStop(stop) {
  for (const spot of spots.values()) spot.tabIndex = spot === stop ? 0 : -1;
}

export function watchFelt({ onPlace, onRemove }) {
  const spotOf = (event) => event.target.closest(".spot");
  const isFingerDown = watchFingers(onPlace);
  felt.addEventListener("pointerover", (event) => point(spotOf(event)));
  felt.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && point(null));
  felt.addEventListener("focusout", () => point(null));
  felt.addEventListener("focusin", (event) => {
    makeTabStop(event.target);
    point(event.target);
  });
  felt.addEventListener("contextmenu", (event) => {
    if (!spotOf(event)) return;
    event.preventDefault();
    if (!isFingerDown()) onRemove(spotOf(event).dataset.key);
  });
  felt.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return;
    if (event.key in ARROWS) neighbour(event.target, ARROWS[event.key]).focus();
    else if (event.key === "Delete" || event.key === "Backspace")
      onRemove(event.target.dataset.key);
    else return;
    event.preventDefault();
  });
  makeTabStop(spots.get("n:0"));
  felt.classList.add("takes-slides");
  byId("felt-keys").hidden = false;
}
