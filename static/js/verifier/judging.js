// The verify page's judgement of evidence: which keys it uses, and how it reads.

import { byId, element } from "../dom.js";
import { gettext } from "../i18n.js";
import { judge } from "./evidence.js";
import { bytesOf, parseFile } from "./file.js";
import { shortly } from "./findings.js";
import { importKeys, publicKeysOf, publishedKeySet } from "./signatures.js";
import { Unusable } from "./unusable.js";
import { PROBLEMS_LISTED, problemList, verdictBox } from "./verdicts.js";

const MAX_KEY_SET_BYTES = 2 ** 20;

const paragraph = (...content) => element("p", {}, ...content);

async function keySetIn(file) {
  try {
    return file.size > MAX_KEY_SET_BYTES ? null : parseFile(await bytesOf(file));
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    return null;
  }
}

/** The file that the reader chose, or else what the house that serves this page publishes. */
async function chosenKeys() {
  const [file] = byId("keys").files;
  const isOnline = "published" in byId("keys").dataset;
  const publicKeys = publicKeysOf(await (file ? keySetIn(file) : isOnline && publishedKeySet()));
  if (!publicKeys.length) {
    const advice = gettext(
      "Choose the house’s keys: the file that it has at /.well-known/jwks.json.",
    );
    const fault = file && gettext("“%(name)s” is not a key set with an Ed25519 key.", file);
    throw new Unusable(file ? `${fault} ${advice}` : advice);
  }
  const keys = await importKeys(publicKeys);
  if (!keys) {
    throw new Unusable(
      gettext("This browser cannot check Ed25519 signatures. Use a newer one, or fairhouse judge."),
    );
  }
  const whose = file
    ? gettext(
        "Judged with keys from your file “%(name)s”. This holds only if they are the house’s:",
        file,
      )
    : gettext("Judged with keys that %(host)s publishes:", location);
  return { keys, whose };
}

function* whatItProves({ problems, setAside, roundsReplayed, roundsUnrevealed }) {
  if (!problems.length) {
    yield paragraph(
      gettext(
        "Its signed statements agree with each other. Rounds replayed from a revealed seed: %(replayed)s. Rounds that no archive here lets anyone replay: %(unrevealed)s. This says nothing of play that is not in the file.",
        { replayed: roundsReplayed, unrevealed: roundsUnrevealed },
      ),
    );
    return;
  }
  yield paragraph(gettext("It signed statements that cannot all be true."));
  const listed = problems.slice(0, PROBLEMS_LISTED + 1);
  for (const commitment of new Set(listed.map(({ pair }) => pair))) {
    yield paragraph(gettext("Seed pair %(pair)s:", { pair: shortly(commitment) }));
    const ofPair = problems.filter(({ pair }) => pair === commitment);
    yield problemList(ofPair);
    if (!ofPair[0].restore) continue;
    yield paragraph(
      gettext(
        "The house says that it retired this pair after restoring a backup. That would explain lost play, but not a result that the seeds do not give.",
      ),
    );
  }
  if (!setAside) return;
  yield paragraph(
    gettext("Statements that could not be judged, and were set aside: %(count)s.", {
      count: setAside,
    }),
  );
}

/** Throws Unusable if the evidence or the keys are. */
export async function judgeFile(evidence, name) {
  const { keys, whose } = await chosenKeys();
  const judgement = await judge(evidence, keys);
  const isVerified = !judgement.problems.length;
  const [tone, title] = isVerified
    ? ["success", gettext("The house is consistent")]
    : ["error", gettext("The house contradicted itself")];
  const used = element("code", {}, judgement.keys.join(", "));
  const signers = element("p", { class: "small" }, whose, " ", used);
  return { isVerified, nodes: [verdictBox(tone, title, name, ...whatItProves(judgement), signers)] };
}
