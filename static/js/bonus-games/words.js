// A bonus's numbers and names, as a player reads them. games/bonus_games/words.py does the same.

import { displayed } from "../amounts.js";
import { gettext, language, ngettext } from "../i18n.js";

const inMills = new Intl.NumberFormat(language, { minimumFractionDigits: 3 });
const plain = new Intl.NumberFormat(language, { maximumFractionDigits: 2 });
const percent = new Intl.NumberFormat(language, { style: "percent", maximumSignificantDigits: 3 });

/** Only a round's total is rounded to the cent, so a small prize shows its third decimal. */
export function prizeText(cents) {
  const mills = Number(cents.times(10).floor());
  if (!mills && !cents.isZero) return `<${inMills.format(0.001)}`;
  return mills < 100 && mills % 10 ? inMills.format(mills / 1000) : displayed(Number(cents.floor()));
}

/** A label such as "×2" counts in the definition's units. A player would read it as twice the stake. */
export const labelOf = ({ label }) => (/^[\s×xX0-9.,/]*$/.test(label) ? "" : label);

export const timesText = (factor) => `×${plain.format(factor)}`;

export const countText = (count) => plain.format(count);

export function chanceText(chance) {
  if (!chance.times(100).isBelow(1)) return percent.format(chance.toNumber());
  const outcomes = Math.round(Number(chance.denominator) / Number(chance.numerator));
  return gettext("1 in %(outcomes)s", { outcomes: countText(outcomes) });
}

export const moreSpinsText = (count) => ngettext("+%(count)s spin", "+%(count)s spins", count);

export const titleOf = (name) =>
  ({
    free_spins: gettext("Free spins"),
    sticky: gettext("Sticky spins"),
    hold_and_spin: gettext("Hold & Spin"),
    wheel: gettext("Wheel"),
    collector: gettext("Collector"),
    booster: gettext("Booster"),
    doubler: gettext("Doubler"),
    extender: gettext("Extender"),
  })[name];
