// The parts of a working that every game shares. templates/verify/draw_cells.html is the server's.

import { element } from "../dom.js";
import { gettext } from "../i18n.js";
import { hex } from "./draws.js";

export const code = (...content) => element("code", {}, ...content);

export const note = (text) => element("p", { class: "muted small" }, text);

export const fact = (title, ...content) => [element("dt", {}, title), element("dd", {}, ...content)];

export const facts = (...all) => element("dl", { class: "facts seeds" }, ...all.flat());

/** Each row is `{ draw, cells }`. The draw's columns come after the first of `titles`. */
export function drawTable([first, ...rest], rows) {
  const digestTitle = gettext("Digest, first eight bytes marked");
  const titles = [first, gettext("Message"), digestTitle, gettext("Draw"), ...rest];
  const labels = [first, gettext("Message"), gettext("Digest"), "u", ...rest];
  function row({ draw: { message, digest, u }, cells: [head, ...tail] }) {
    const digits = hex(digest);
    const marked = code(element("mark", {}, digits.slice(0, 16)), digits.slice(16));
    const cells = [head, code(message), marked, element("code", { class: "nowrap" }, u), ...tail];
    const cell = (content, at) => element("td", { "data-label": labels[at] }, content);
    return element("tr", {}, ...cells.map(cell));
  }
  return element(
    "table",
    { class: "folding" },
    element("thead", {}, element("tr", {}, ...titles.map((title) => element("th", {}, title)))),
    element("tbody", { id: "draws" }, ...rows.map(row)),
  );
}
