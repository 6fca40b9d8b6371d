// Roulette bet keys: which pockets each covers, and what it returns.

import { gettext, ngettext } from "../i18n.js";
import { Unusable, quoted } from "../verifier/unusable.js";
import { trimmed } from "../verifier/text.js";

export const MAX_KEYS = 200;

const RED = new Set([1, 3, 5, 7, 9, 12, 14, 16, 18, 19, 21, 23, 25, 27, 30, 32, 34, 36]);
const KINDS = new Map([
  ["n", { title: gettext("straight"), count: 1 }],
  ["sp", { title: gettext("split"), count: 2 }],
  ["st", { title: gettext("street"), count: 3 }],
  ["co", { title: gettext("corner"), count: 4 }],
  ["f4", { title: gettext("first four"), count: 4 }],
  ["sl", { title: gettext("six line"), count: 6 }],
  ["dz", { title: gettext("dozen"), count: 12 }],
  ["col", { title: gettext("column"), count: 12 }],
  ["ev", { title: gettext("even chance"), count: 18 }],
]);
const OUTSIDE = new Map([
  ...[1, 2, 3].map((third) => [`dz:${third}`, (n) => Math.ceil(n / 12) === third]),
  ...[1, 2, 3].map((column) => [`col:${column}`, (n) => n % 3 === column % 3]),
  ["ev:red", (n) => RED.has(n)],
  ["ev:black", (n) => !RED.has(n)],
  ["ev:odd", (n) => n % 2 === 1],
  ["ev:even", (n) => n % 2 === 0],
  ["ev:low", (n) => n <= 18],
  ["ev:high", (n) => n >= 19],
]);
const ONE_TO_36 = Array.from({ length: 36 }, (_, place) => place + 1);

export const colourOf = (pocket) => (pocket === 0 ? "green" : RED.has(pocket) ? "red" : "black");

/** Normalises case, spaces and the order of numbers. Pockets need not be neighbours. */
export function parseKey(typed) {
  const finding = { code: "illegal_key", key: quoted(typed) };
  const refused = (reason) =>
    new Unusable(gettext("The key %(key)s is not a bet: %(reason)s.", { ...finding, reason }), {
      cause: finding,
    });
  if ([...typed.slice(0, 130)].length > 64) {
    throw refused(gettext("a key has at most 64 characters"));
  }
  const [before, ...after] = typed.toLowerCase().split(":");
  const [prefix, rest] = [trimmed(before), trimmed(after.join(":"))];
  if (!KINDS.has(prefix)) {
    const prefixes = [...KINDS.keys()].map((known) => `${known}:`).join(", ");
    throw refused(gettext("it must start with one of %(prefixes)s", { prefixes }));
  }
  const { title, count } = KINDS.get(prefix);
  const key = (tail, pockets) => ({
    text: `${prefix}:${tail}`,
    prefix,
    title,
    pockets,
    returns: 36 / count,
  });

  const named = [...OUTSIDE.keys()].filter((name) => name.startsWith(`${prefix}:`));
  if (named.length) {
    const covers = OUTSIDE.get(`${prefix}:${rest}`);
    if (!covers) throw refused(gettext("it must be one of %(keys)s", { keys: named.join(", ") }));
    return key(rest, ONE_TO_36.filter(covers));
  }
  const numbers = rest.split("-").map(trimmed);
  if (!numbers.every((number) => /^\d{1,2}$/.test(number) && Number(number) <= 36)) {
    throw refused(gettext("pockets are whole numbers from 0 to 36"));
  }
  const pockets = [...new Set(numbers.map(Number))].sort((a, b) => a - b);
  if (numbers.length !== count || pockets.length !== count) {
    throw refused(
      ngettext(
        "a %(title)s covers one pocket",
        "a %(title)s covers %(count)s different pockets",
        count,
        { title },
      ),
    );
  }
  return key(pockets.join("-"), pockets);
}
