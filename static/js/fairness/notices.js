// Telling the player what the checks found. An alarm stays, on every page, until it is dismissed;
// good news stays until it is dismissed or has been seen.

import { byId, element } from "../dom.js";
import { gettext, localAmount, ngettext } from "../i18n.js";
import { shortly } from "../verifier/findings.js";
import { PROBLEMS_LISTED, problemList, verdictBox, verifiedBox } from "../verifier/verdicts.js";
import { knownPair, knownPairs, notePair } from "./memory.js";
import { SENTENCES } from "./sentences.js";

const SEEN_AFTER_MS = 5000;

const warnedOf = new Set();

function dismissButton(onDismiss) {
  const look = { class: "button small quiet", type: "button" };
  const button = element("button", look, gettext("Dismiss"));
  button.addEventListener("click", () => {
    onDismiss();
    byId("main").focus({ preventScroll: true });
  });
  return button;
}

const row = (...controls) => element("div", { class: "row" }, ...controls);

const smallLink = (href, text) => element("a", { class: "button small", href }, text);

/** evidence.js answers it. */
const downloadButton = (name, value, text) =>
  element("button", { class: "button small", type: "button", [name]: value }, text);

export function withdraw(subject) {
  [...byId("checks").children].find((child) => child.dataset.subject === subject)?.remove();
}

/** Shows a notice, in place of any earlier one on the same subject. */
function tell(subject, notice) {
  withdraw(subject);
  notice.dataset.subject = subject;
  byId("checks").prepend(notice);
  return notice;
}

function remark(tone, subject, content) {
  const dismiss = dismissButton(() => withdraw(subject));
  return tell(subject, element("p", { class: `notice ${tone}` }, ...content, " ", dismiss));
}

export const inform = (subject, ...content) => remark("", subject, content);

export const warn = (subject, ...content) => remark("warning", subject, content);

export function warnOnce(subject, text) {
  if (!warnedOf.has(subject)) warn(subject, text);
  warnedOf.add(subject);
}

/** Keeps the page's "Check these rounds now" button, if it has one, true to the active pair. */
export function offerCheck(rounds) {
  const button = byId("check-now");
  if (!button) return;
  button.disabled = !rounds;
  button.textContent = rounds
    ? ngettext("Check this round now", "Check these %(count)s rounds now", rounds)
    : gettext("No rounds to check yet");
}

/** `isExcused` is for what a restored backup would explain. It never softens another problem. */
export function raise(commitment, findings, { isExcused = false } = {}) {
  const { problems: earlier = [], isExcused: wasExcused = true } = knownPair(commitment);
  const known = new Set(earlier.map((finding) => JSON.stringify(finding)));
  const fresh = findings.filter((finding) => !known.has(JSON.stringify(finding)));
  if (!fresh.length) return;
  // Where the list must be cut, what nothing excuses is kept.
  const all = wasExcused && !isExcused ? [...fresh, ...earlier] : [...earlier, ...fresh];
  const problems = all.slice(0, PROBLEMS_LISTED + 1);
  notePair(commitment, { problems, isExcused: isExcused && wasExcused, isDismissed: false });
  withdraw(commitment);
  showAlarms({ scroll: true });
}

export function showAlarms({ scroll = false } = {}) {
  const raised = knownPairs().filter(([, pair]) => pair.problems && !pair.isDismissed);
  byId("alarms").replaceChildren(...raised.map(([commitment, pair]) => alarm(commitment, pair)));
  if (scroll) byId("alarms").scrollIntoView({ block: "nearest" });
}

function alarm(commitment, { problems, isExcused, checked }) {
  const dismiss = dismissButton(() => {
    notePair(commitment, { isDismissed: true });
    showAlarms();
  });
  const [tone, title, advice] = isExcused
    ? [
        "warning",
        gettext("The house was restored from a backup"),
        gettext(
          "Play after that backup is missing from its records. A restore would explain this, but your browser cannot prove it. Ask the operator.",
        ),
      ]
    : [
        "error",
        gettext("Verification failed"),
        gettext("Stop playing, download the evidence and ask the operator to explain."),
      ];
  const downloads = [downloadButton("data-evidence", commitment, gettext("Download the evidence"))];
  if (problems.some(({ code }) => code === "vanished_key")) {
    downloads.push(downloadButton("data-kept-keys", "", gettext("Download the kept keys")));
  }
  return verdictBox(
    tone,
    title,
    element("p", {}, gettext("Seed pair %(pair)s:", { pair: shortly(commitment) })),
    problemList(problems, SENTENCES),
    ...unplayedBets(checked),
    element("p", {}, advice),
    row(...downloads, smallLink("/fairness/#earlier-pairs", gettext("See my pairs")), dismiss),
  );
}

function unplayedBets(checked) {
  if (!checked?.unplayed) return [];
  const { count, stake, payout, findings } = checked.unplayed;
  const sum = ngettext(
    "The house turned away %(count)s bet for no cause that your browser could check. It risked %(stake)s and would have paid %(payout)s.",
    "The house turned away %(count)s bets for no cause that your browser could check. They risked %(stake)s and would have paid %(payout)s.",
    count,
    { stake: localAmount(stake), payout: localAmount(payout) },
  );
  const advice = gettext(
    "If you placed a bet again, you got that same result. A few prove nothing, but stop if the bets turned away keep being winners.",
  );
  return [element("p", {}, sum), problemList(findings, SENTENCES), element("p", {}, advice)];
}

export function showUnseenVerdicts() {
  for (const [commitment, { isUnseen, checked, problems }] of knownPairs()) {
    if (isUnseen && checked && !problems) showVerified(commitment);
  }
}

export function showVerified(commitment) {
  const pair = knownPair(commitment);
  const noteSeen = () => notePair(commitment, { isUnseen: false });
  const dismiss = dismissButton(() => {
    noteSeen();
    withdraw(commitment);
  });
  const archive = smallLink(`/api/v1/seeds/${commitment}/archive/`, gettext("Download the archive"));
  const text = [...whatWasVerified(commitment, pair)].join(" ");
  const body = [element("p", {}, text), ...unplayedBets(pair.checked), row(archive, dismiss)];
  const box = verifiedBox(pair.checked.rounds, ...body);
  whenSeen(box.firstChild, noteSeen);
  return tell(commitment, box);
}

function* whatWasVerified(commitment, { checked, isChosenHere }) {
  const { rounds, compared, clientSeed, cause } = checked;
  if (cause === "operator") yield gettext("An operator rotated your seeds.");
  if (cause === "schedule") yield gettext("Your seeds were rotated on schedule.");
  if (cause === "leak") {
    yield gettext(
      "The house suspected a leak, so it retired both your active seed and the one promised next. Your browser checks each as it is revealed.",
    );
  }
  if (cause === "restore") {
    yield gettext(
      "The house restored a backup, so it retired both your active seed and the one promised next. Your browser checks each as it is revealed.",
    );
  }
  yield gettext("The revealed seed matches the commitment %(pair)s", { pair: shortly(commitment) });
  if (!rounds) return yield gettext("No round was played on it.");
  yield compared === rounds
    ? gettext("Every result follows from the seeds, and is the one that you were shown.")
    : ngettext(
        "Every result follows from the seeds. This browser remembered %(count)s round of them to compare with what you saw. Check in your history that you played the rest.",
        "Every result follows from the seeds. This browser remembered %(count)s rounds of them to compare with what you saw. Check in your history that you played the rest.",
        compared,
      );
  if (!isChosenHere) {
    yield gettext(
      "This browser did not choose the client seed, “%(clientSeed)s”. Unless you did, this shows only that the results were fixed before you bet.",
      { clientSeed },
    );
  }
}

function whenSeen(node, then) {
  let timer;
  new IntersectionObserver((changes) => {
    clearTimeout(timer);
    if (!changes.at(-1).isIntersecting) return;
    timer = setTimeout(() => document.hidden || then(), SEEN_AFTER_MS);
  }).observe(node);
}
