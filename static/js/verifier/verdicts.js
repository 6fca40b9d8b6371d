// How a check's outcome looks, wherever it is shown.

import { counted, element } from "../dom.js";

export const PROBLEMS_LISTED = 50;

export const sentenceOf = ({ nonce, detail }) =>
  nonce === null ? detail : `Round ${nonce}: ${detail}`;

export function verdictBox(tone, title, ...body) {
  return element("div", { class: `notice verdict ${tone}` }, element("h2", {}, title), ...body);
}

export function verifiedBox(rounds, ...body) {
  const what = rounds ? `${rounds > 1 ? "All " : ""}${counted(rounds, "round")}` : "The seed";
  return verdictBox("success", `${what} verified in your browser`, ...body);
}

export function problemList(sentences) {
  const listed = sentences.slice(0, PROBLEMS_LISTED);
  if (sentences.length > listed.length) listed.push("And more besides.");
  return element("ul", {}, ...listed.map((sentence) => element("li", {}, sentence)));
}
