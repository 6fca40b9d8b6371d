// The felt: its chips, the pockets that a spot covers, and moving over it with the arrow keys.

import { typedCents } from "../amounts.js";
import { byId } from "../dom.js";
import { centsText } from "../verifier/fields.js";
import { parseKey } from "../games/roulette-keys.js";

const felt = byId("felt");
const spots = new Map([...felt.querySelectorAll(".spot")].map((spot) => [spot.dataset.key, spot]));
const chipValues = [...document.getElementsByName("chip")].map((chip) => typedCents(chip.value));
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function nameOf(key) {
  if (spots.has(key)) return spots.get(key).dataset.name;
  const { title } = parseKey(key);
  return `${title[0].toUpperCase()}${title.slice(1)} ${key.split(":")[1]}`;
}

export function showChips(stakes) {
  for (const [key, spot] of spots) {
    const text = stakes.has(key) ? centsText(stakes.get(key)).replace(/\.00$/, "") : "";
    if (spot.lastElementChild.textContent === text) continue;
    spot.lastElementChild.textContent = text;
    spot.lastElementChild.dataset.rank = chipValues.findLastIndex(
      (cents) => cents <= stakes.get(key),
    );
    spot.setAttribute("aria-label", text ? `${nameOf(key)}, ${text} staked` : nameOf(key));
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
  byId("pointed-at").textContent = key ? `${nameOf(key.text)} returns ×${key.returns}` : "";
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

export function watchFelt({ onRemove }) {
  const spotOf = (event) => event.target.closest(".spot");
  felt.addEventListener("pointerover", (event) => point(spotOf(event)));
  felt.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
  felt.addEventListener("focusout", () => point(null));
  felt.addEventListener("focusin", (event) => {
    makeTabStop(event.target);
    point(event.target);
  });
  felt.addEventListener("contextmenu", (event) => {
    if (!spotOf(event)) return;
    event.preventDefault();
    onRemove(spotOf(event).dataset.key);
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
  byId("felt-keys").hidden = false;
}
