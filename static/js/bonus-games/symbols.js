// Which picture stands for which row. A picture is only a rank: the definition has none.

import { element } from "../dom.js";

export const BY_WORTH = ["blossom", "fan", "lantern", "koi", "daruma", "treasure"];

export const symbol = (name) => element("i", { "data-symbol": name });

export const byPay = (a, b) => b.isBelow(a) - a.isBelow(b);

/** Gives the symbol of a row of these tables: the more it pays, the grander. */
export function symbolsFor(tables) {
  const pays = tables.flatMap((table) => table.possible.map((row) => row.pays));
  const sorted = pays.filter((pay) => !pay.isZero).sort(byPay);
  const ranks = new Map([...new Set(sorted.map(String))].map((pay, rank) => [pay, rank]));
  return (row) => {
    if (row.next !== null || row.add_spins || row.then) return "jewel";
    if (!ranks.has(String(row.pays))) return "cloud";
    const share = ranks.get(String(row.pays)) / Math.max(ranks.size - 1, 1);
    return BY_WORTH[Math.round(share * (BY_WORTH.length - 1))];
  };
}
