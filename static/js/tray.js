// The tray over a table's title. It holds every notice, so that none moves or covers a control.

import { byId } from "./dom.js";
import { ignoreStrayTaps } from "./taps.js";

const [tray, toggle] = [byId("tray"), byId("tray-toggle")];
const isOpen = () => toggle.getAttribute("aria-expanded") === "true";
const setOpen = (open) => toggle.setAttribute("aria-expanded", open);

function openForAlarms() {
  if (isOpen() || !byId("alarms").children.length) return;
  setOpen(true);
  ignoreStrayTaps(tray);
}

export function watchTray() {
  toggle.hidden = false;
  toggle.addEventListener("click", () => setOpen(!isOpen()));
  tray.addEventListener("focusin", (event) => event.target !== toggle && setOpen(true));
  tray.addEventListener("keydown", (event) => event.key === "Escape" && setOpen(false));
  byId("table").addEventListener("pointerdown", () => setOpen(false));
  byId("table").addEventListener("submit", () => setOpen(false));
  // The player asked for this verdict.
  document.addEventListener("rotated", () => setOpen(true));
  new MutationObserver(openForAlarms).observe(byId("alarms"), { childList: true });
  openForAlarms();
}
