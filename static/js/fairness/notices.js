// Telling the player what the checks found. An alarm stays, on every page, until it is dismissed.

import { byId, element } from "../dom.js";
import { PROBLEMS_LISTED, problemList, verdictBox } from "../verifier/verdicts.js";
import { knownPair, knownPairs, notePair } from "./memory.js";

export const shortly = (commitment) => `${commitment.slice(0, 12)}…`;

export function withdraw(subject) {
  [...byId("checks").children].find((child) => child.dataset.subject === subject)?.remove();
}

/** Shows a notice, in place of any earlier one on the same subject. */
export function tell(subject, notice) {
  withdraw(subject);
  notice.dataset.subject = subject;
  byId("checks").prepend(notice);
  return notice;
}

export const warn = (subject, ...content) =>
  tell(subject, element("p", { class: "notice warning" }, ...content));

/** `isExcused` is for what a restored backup would explain. It never softens another problem. */
export function raise(commitment, sentences, { isExcused = false } = {}) {
  const { problems: earlier = [], isExcused: wasExcused = true } = knownPair(commitment);
  const problems = [...new Set([...earlier, ...sentences])].slice(0, PROBLEMS_LISTED + 1);
  if (problems.length === earlier.length) return;
  notePair(commitment, { problems, isExcused: isExcused && wasExcused, isDismissed: false });
  showAlarms({ scroll: true });
}

export function showAlarms({ scroll = false } = {}) {
  const raised = knownPairs().filter(([, pair]) => pair.problems && !pair.isDismissed);
  byId("alarms").replaceChildren(...raised.map(([commitment, pair]) => alarm(commitment, pair)));
  if (scroll) scrollTo(0, 0);
}

function alarm(commitment, { problems, isExcused }) {
  const dismiss = element("button", { class: "button small quiet" }, "Dismiss");
  dismiss.addEventListener("click", () => {
    notePair(commitment, { isDismissed: true });
    showAlarms();
    byId("main").focus();
  });
  const [tone, title, advice] = isExcused
    ? [
        "warning",
        "The house was restored from a backup",
        "Play after that backup is missing from its records. A restore would explain this, but your browser cannot prove it. Ask the operator.",
      ]
    : [
        "error",
        "Verification failed",
        "Stop playing, download this pair’s archive and ask the operator to explain.",
      ];
  return verdictBox(
    tone,
    title,
    element("p", {}, "Seed pair ", element("code", {}, shortly(commitment)), ":"),
    problemList(problems),
    element("p", {}, advice),
    element(
      "div",
      { class: "row" },
      element("a", { class: "button small", href: "/fairness/#earlier-pairs" }, "See my pairs"),
      dismiss,
    ),
  );
}
