// Amounts as whole cents. games/web/typed_amounts.py reads typed ones in the same way.

import { centsText } from "./verifier/fields.js";
import { Unusable } from "./verifier/unusable.js";

const AMBIGUOUS = /^([1-9]\d{0,2})[.,](\d{3})$/;
const PLAIN = /^(?<whole>\d*)(?:[.,](?<cents>\d{0,2}))?$/;
const GROUPED =
  /^(?<whole>[1-9]\d{0,2}(?<mark>[.,'’ ])\d{3}(?:\k<mark>\d{3})*)(?:(?!\k<mark>)[.,](?<cents>\d{1,2}))?$/;
const MAX_CENTS = 10 ** 14 - 1;

/** From the API's form, which always has two decimals. */
export const centsOf = (text) => Number(text.replace(".", ""));

export const displayed = (cents) =>
  centsText(cents)
    .replace("-", "−")
    .replace(/\B(?=(\d{3})+\.)/g, ",");

export const signed = (cents) => `${cents > 0 ? "+" : ""}${displayed(cents)}`;

export function typedCents(typed) {
  const text = typed.trim().replace(/\s+/g, " ");
  const [unclear, before, after] = AMBIGUOUS.exec(text) ?? [];
  if (unclear) {
    throw new Unusable(
      `"${text}" can be read in two ways. Type ${before}${after}, or ${before}.${after.slice(0, 2)}.`,
    );
  }
  const { whole = "", cents = "" } = (PLAIN.exec(text) ?? GROUPED.exec(text))?.groups ?? {};
  if (!whole && !cents) {
    throw new Unusable("Type an amount such as 1.50 or 1,50, with at most two decimals.");
  }
  const amount = Number(whole.replace(/\D/g, "") + cents.padEnd(2, "0"));
  if (amount > MAX_CENTS) throw new Unusable(`The amount "${text}" is too large.`);
  return amount;
}
