// The verify page, online and as the offline file. Without WebCrypto its forms go to the server.

import { byId, counted, element } from "../dom.js";
import { verifyArchive } from "./archive.js";
import {
  MAX_FLIPS,
  commitmentOf,
  drawsOf,
  faceOf,
  hasWebCrypto,
  hex,
  pocketOf,
  rideDraws,
} from "./draws.js";
import { Unusable, quoted } from "./unusable.js";
import { colourOf } from "../games/roulette-keys.js";
import { cleanClientSeed, cleanHex, cleanNonce, trimmed } from "./text.js";
import { problemList, sentenceOf, verdictBox, verifiedBox } from "./verdicts.js";

const MAX_FILE_MEGABYTES = 256;
const ROUNDS_LISTED_AT_ONCE = 20;

const seedsForm = byId("seeds-form");
const archiveResult = byId("archive-result");
const faceTag = (face) => element("span", { class: `face ${face}` }, face);

/** Focus alone would centre a long result, and so hide the verdict at its top. */
function bringIntoView(result) {
  result.hidden = false;
  result.focus({ preventScroll: true });
  result.scrollIntoView();
}

/** Runs a check, and shows what makes its input unusable in that form's own place. */
async function explaining(problemId, check) {
  byId(problemId).textContent = "";
  try {
    await check();
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    byId(problemId).textContent = error.message;
  }
}

function readSeedsForm() {
  const typed = Object.fromEntries(new FormData(seedsForm));
  const seeds = {
    server_seed: cleanHex(typed.server_seed, "server seed"),
    client_seed: cleanClientSeed(typed.client_seed),
    nonce: cleanNonce(typed.nonce),
  };
  if (trimmed(typed.commitment)) seeds.commitment = cleanHex(typed.commitment, "commitment");
  if (trimmed(typed.flips)) seeds.flips = trimmed(typed.flips);
  if (!/^([1-9]|10)$/.test(seeds.flips ?? MAX_FLIPS)) {
    throw new Unusable(`A ride has 1 to ${MAX_FLIPS} flips.`);
  }
  return seeds;
}

function drawRow({ message, digest, u }, cursor, flipsMade) {
  const cell = (label, ...content) => element("td", { "data-label": label }, ...content);
  const digits = hex(digest);
  const face = element("span", { class: "nowrap" }, faceTag(faceOf(u)));
  if (cursor >= flipsMade) face.append(" ", element("span", { class: "muted small" }, "unplayed"));
  return element(
    "tr",
    {},
    cell("Flip", cursor + 1),
    cell("Message", element("code", {}, message)),
    cell("Digest", element("code", {}, element("mark", {}, digits.slice(0, 16)), digits.slice(16))),
    cell("u", element("code", { class: "nowrap" }, u)),
    cell("Face", face),
  );
}

async function showWorking() {
  byId("working").hidden = true;
  const seeds = readSeedsForm();
  const draws = await rideDraws(await drawsOf(seeds.server_seed, seeds.client_seed), seeds.nonce);
  const commitment = await commitmentOf(seeds.server_seed);
  const pocket = pocketOf(draws[0].u);

  const [tone, verb] =
    commitment === seeds.commitment ? ["success", "matches"] : ["error", "does not match"];
  const verdict = element(
    "p",
    { class: `notice ${tone}` },
    `The server seed ${verb} the commitment.`,
  );
  byId("commitment-verdict").replaceChildren(seeds.commitment ? verdict : "");
  byId("worked-by").textContent = "done in your browser";
  byId("worked-commitment").textContent = commitment;
  byId("worked-pocket").textContent = pocket;
  byId("worked-pocket").className = `pocket ${colourOf(pocket)}`;
  byId("worked-u").textContent = draws[0].u;
  const flipsMade = Number(seeds.flips ?? MAX_FLIPS);
  byId("draws").replaceChildren(...draws.map((draw, cursor) => drawRow(draw, cursor, flipsMade)));
  if (byId("share")) {
    byId("share").search = new URLSearchParams(seeds);
    byId("copy-link").textContent = "Copy link";
    history.replaceState(null, "", byId("share").href);
  }
  bringIntoView(byId("working"));
}

function roundRow(verdict, round) {
  const flips = Array.isArray(round.flips) ? Math.min(round.flips.length, MAX_FLIPS) : 0;
  const label = { "aria-label": `Working of round ${round.nonce}` };
  const button = element("button", { class: "button small quiet", ...label }, "Working");
  button.addEventListener("click", () => {
    const { server_seed, client_seed, commitment, nonce } = seedsForm.elements;
    [server_seed.value, client_seed.value] = [verdict.serverSeed, verdict.clientSeed];
    [commitment.value, nonce.value] = [verdict.commitment, round.nonce];
    seedsForm.elements.flips.value = flips || "";
    seedsForm.requestSubmit();
  });
  const plain = (value) => quoted(value ?? "–").slice(1, -1);
  const result = flips
    ? `Koban, ${counted(flips, "flip")}`
    : `Roulette, pocket ${plain(round.pocket)}`;
  const amounts = [plain(round.stake), plain(round.payout), button];
  return element(
    "tr",
    {},
    element("td", {}, round.nonce),
    element("td", {}, result),
    ...amounts.map((content) => element("td", { class: "number" }, content)),
  );
}

function roundList(verdict) {
  const rows = element("tbody");
  const more = element("button", { class: "button small quiet" }, "Show more rounds");
  function showMore() {
    const next = verdict.rounds.slice(rows.rows.length, rows.rows.length + ROUNDS_LISTED_AT_ONCE);
    rows.append(...next.map((round) => roundRow(verdict, round)));
    more.hidden = rows.rows.length === verdict.rounds.length;
  }
  more.addEventListener("click", showMore);
  showMore();
  const titles = ["Round", "As recorded", "Stake", "Payout", "Steps"].map((title, place) =>
    element("th", place > 1 ? { class: "number" } : {}, title),
  );
  const table = element("table", {}, element("thead", {}, element("tr", {}, ...titles)), rows);
  return element("div", { class: "card table-scroll" }, table, more);
}

async function checkFile(file) {
  archiveResult.hidden = byId("working").hidden = true;
  if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) {
    throw new Unusable(`A browser checks up to ${MAX_FILE_MEGABYTES} MB. Use fairhouse verify.`);
  }
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Unusable("That could not be read as a file.");
  });
  const verdict = await verifyArchive(new Uint8Array(buffer));
  const { rounds, problems } = verdict;
  const advice = "Compare the commitment with the one that you were shown: ";
  const box = problems.length
    ? verdictBox(
        "error",
        `Not verified: ${counted(problems.length, "problem")}`,
        problemList(problems.map(sentenceOf)),
      )
    : verifiedBox(rounds.length, element("p", {}, advice, element("code", {}, verdict.commitment)));
  archiveResult.replaceChildren(box, rounds.length ? roundList(verdict) : "");
  bringIntoView(archiveResult);
}

function takeArchives() {
  const input = byId("archive");
  const check = () =>
    input.files[0] && explaining("archive-problem", () => checkFile(input.files[0]));
  byId("archive-help").textContent = "It is checked here, and never leaves your browser.";
  input.addEventListener("change", check);
  byId("archive-form").addEventListener("submit", (event) => {
    event.preventDefault();
    check();
  });
  // The whole page takes the drop, or a near miss would make the browser open the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("dropzone").classList.toggle("is-over", type === "dragover");
      if (type !== "drop") return;
      input.files = event.dataTransfer.files;
      check();
    });
  }
}

function takeSeeds() {
  seedsForm.addEventListener("submit", (event) => {
    event.preventDefault();
    explaining("seeds-problem", showWorking);
  });
  const copy = byId("copy-link");
  if (copy && navigator.clipboard) {
    copy.hidden = false;
    copy.addEventListener("click", async () => {
      const copying = navigator.clipboard.writeText(byId("share").href);
      copy.textContent = await copying.then(
        () => "Copied",
        () => "Could not copy",
      );
    });
  }
  // A shared link arrives with the server's working, which the browser's own replaces.
  if (seedsForm.elements.server_seed.value) explaining("seeds-problem", showWorking);
}

if (hasWebCrypto()) {
  takeArchives();
  takeSeeds();
} else {
  byId("no-webcrypto").hidden = false;
}
