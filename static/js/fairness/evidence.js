// "Download the evidence": the receipts of a pair, as one file that a stranger can judge.

import { get } from "../api.js";
import { element } from "../dom.js";
import { gettext } from "../i18n.js";
import { EVIDENCE_FORMAT } from "../verifier/evidence.js";
import { jwkOf } from "../verifier/signatures.js";
import { knownDefinitions, knownKeys, knownPair, knownPairs, knownReceipts } from "./memory.js";
import { inform, warn } from "./notices.js";
import { activeCommitment } from "./witness.js";

function download(name, content) {
  const file = new Blob([JSON.stringify(content, null, 1)], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

async function statementsOn(commitment) {
  // A promise broken to this pair shows in the seeds that came after the pair that made it.
  const promisers = knownPairs().filter(([, { next }]) => next === commitment);
  const kept = await Promise.all([
    knownReceipts(commitment),
    ...promisers.map(([promiser]) => knownReceipts(promiser, "seeds:")),
  ]);
  // The house may no longer answer, and what is kept must do then.
  const isInPlay = commitment === activeCommitment;
  const latest = isInPlay ? null : await get(`seeds/${commitment}/receipt/`).catch(() => null);
  return [...new Set([...kept.flat(), latest?.receipt])].filter(Boolean);
}

async function downloadEvidence(commitment) {
  const statements = await statementsOn(commitment);
  if (!statements.length) {
    return warn(
      "evidence",
      gettext("This browser has no receipt for that pair, and the house gave none."),
    );
  }
  const name = `fairhouse-evidence-${commitment.slice(0, 12)}.json`;
  const seeds = [knownPair(commitment).serverSeed].filter(Boolean);
  const evidence = { format: EVIDENCE_FORMAT, statements, server_seeds: seeds };
  const definitions = await knownDefinitions(commitment);
  download(name, Object.keys(definitions).length ? { ...evidence, definitions } : evidence);
  const text = gettext(
    "The file holds what the house signed, and does not name you. Anyone can judge it:",
  );
  return inform("evidence", text, " ", element("a", { href: "/verify/" }, gettext("Verify")));
}

/** Serves every button with `data-evidence`, whose value is a commitment, or `data-kept-keys`. */
export function offerEvidence() {
  document.addEventListener("click", async ({ target }) => {
    if (target.closest("[data-kept-keys]")) {
      download("fairhouse-keys.json", { keys: knownKeys().kept.map(jwkOf) });
    }
    const button = target.closest("[data-evidence]");
    if (!button || button.ariaBusy) return;
    button.ariaBusy = "true";
    const notice = await downloadEvidence(button.dataset.evidence).finally(() => {
      button.ariaBusy = null;
    });
    notice.scrollIntoView({ block: "nearest" });
  });
}
