// The verify page's working: from two seeds and a nonce to the pocket and the ten faces.

import { byId, element } from "../dom.js";
import { MAX_FLIPS, faceOf } from "../games/koban.js";
import { colourOf } from "../games/roulette-keys.js";
import { pocketOf } from "../games/roulette.js";
import { gettext } from "../i18n.js";
import { commitmentOf, drawsOf, hex } from "./draws.js";
import { cleanClientSeed, cleanHex, cleanNonce, trimmed } from "./text.js";
import { Unusable } from "./unusable.js";

const form = byId("seeds-form");

/** Focus alone would centre a long result, and so hide the verdict at its top. */
export function bringIntoView(result) {
  result.hidden = false;
  result.focus({ preventScroll: true });
  result.scrollIntoView();
}

function readForm() {
  const typed = Object.fromEntries(new FormData(form));
  const seeds = {
    server_seed: cleanHex(typed.server_seed, "server_seed"),
    client_seed: cleanClientSeed(typed.client_seed),
    nonce: cleanNonce(typed.nonce),
  };
  if (trimmed(typed.commitment)) seeds.commitment = cleanHex(typed.commitment, "commitment");
  if (trimmed(typed.flips)) seeds.flips = trimmed(typed.flips);
  if (!/^([1-9]|10)$/.test(seeds.flips ?? MAX_FLIPS)) {
    throw new Unusable(gettext("A ride has 1 to %(most)s flips.", { most: MAX_FLIPS }));
  }
  return seeds;
}

function drawRow({ message, digest, u }, cursor, flipsMade) {
  const cell = (label, ...content) => element("td", { "data-label": label }, ...content);
  const digits = hex(digest);
  const tag = element("span", { class: `face ${faceOf(u)}` }, faceOf(u));
  const face = element("span", { class: "nowrap" }, tag);
  if (cursor >= flipsMade) {
    face.append(" ", element("span", { class: "muted small" }, gettext("unplayed")));
  }
  const marked = element("code", {}, element("mark", {}, digits.slice(0, 16)), digits.slice(16));
  return element(
    "tr",
    {},
    cell(gettext("Flip"), cursor + 1),
    cell(gettext("Message"), element("code", {}, message)),
    cell(gettext("Digest"), marked),
    cell("u", element("code", { class: "nowrap" }, u)),
    cell(gettext("Face"), face),
  );
}

async function showWorking(seeds) {
  const draw = await drawsOf(seeds.server_seed, seeds.client_seed);
  const draws = await Promise.all(
    Array.from({ length: MAX_FLIPS }, (_, cursor) => draw(seeds.nonce, cursor)),
  );
  const commitment = await commitmentOf(seeds.server_seed);
  const pocket = pocketOf(draws[0].u);

  const [tone, text] =
    commitment === seeds.commitment
      ? ["success", gettext("The server seed matches the commitment.")]
      : ["error", gettext("The server seed does not match the commitment.")];
  const verdict = element("p", { class: `notice ${tone}` }, text);
  byId("commitment-verdict").replaceChildren(seeds.commitment ? verdict : "");
  byId("worked-by").textContent = gettext("done in your browser");
  byId("worked-commitment").textContent = commitment;
  byId("worked-pocket").textContent = pocket;
  byId("worked-pocket").className = `pocket ${colourOf(pocket)}`;
  byId("worked-u").textContent = draws[0].u;
  const flipsMade = Number(seeds.flips ?? MAX_FLIPS);
  byId("draws").replaceChildren(...draws.map((made, cursor) => drawRow(made, cursor, flipsMade)));
  if (byId("share")) {
    byId("share").search = new URLSearchParams(seeds);
    byId("copy-link").textContent = gettext("Copy link");
    history.replaceState(null, "", byId("share").href);
  }
  bringIntoView(byId("working"));
}

async function workOutForm() {
  byId("working").hidden = true;
  byId("seeds-problem").textContent = "";
  try {
    await showWorking(readForm());
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    byId("seeds-problem").textContent = error.message;
  }
}

/** Takes a value for each of the form's fields. */
export function workOut(values) {
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  workOutForm();
}

export function takeSeeds() {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    workOutForm();
  });
  // A working that stayed would seem to vouch for the seeds now in the form.
  form.addEventListener("input", () => (byId("working").hidden = true));
  const copy = byId("copy-link");
  if (copy && navigator.clipboard) {
    copy.hidden = false;
    copy.addEventListener("click", async () => {
      copy.textContent = await navigator.clipboard.writeText(byId("share").href).then(
        () => gettext("Copied"),
        () => gettext("Could not copy"),
      );
    });
  }
  // A shared link arrives with the server's working, which the browser's own replaces.
  if (form.elements.server_seed.value) workOutForm();
}
