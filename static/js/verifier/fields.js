// Reading an archive's fields without trusting them. Amounts are BigInt cents.

import { Unusable, Written, isObject, quoted } from "./unusable.js";
import { trimmed } from "./text.js";

const AMOUNT_TEXT = /^[-+]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})$/;
const DECIMAL = /^([-+]?)(\d*)\.?(\d*)(?:[eE]([-+]?\d+))?$/;
const MOST_CENT_DIGITS = 14;

export function centsText(cents) {
  const digits = String(cents < 0 ? -cents : cents).padStart(3, "0");
  return `${cents < 0 ? "-" : ""}${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

function present(record, field) {
  if ((record[field] ?? null) === null) throw new Unusable(`The field ${field} is missing.`);
  return record[field];
}

export function readInteger(record, field) {
  const value = present(record, field);
  if (typeof value === "bigint") return value;
  throw new Unusable(`The ${field} must be a whole number, not ${quoted(value)}.`);
}

export function readText(record, field, choices) {
  const value = present(record, field);
  if (typeof value === "string" && (!choices || choices.includes(value))) return value;
  const expected = choices?.join(" or ") ?? "text";
  throw new Unusable(`The ${field} must be ${expected}, not ${quoted(value)}.`);
}

export function readObjects(record, field, most) {
  const list = present(record, field);
  if (!Array.isArray(list) || !list.every(isObject)) {
    throw new Unusable(`The ${field} must be a list of objects.`);
  }
  if (list.length >= 1 && list.length <= most) return list;
  throw new Unusable(`A round has 1 to ${most} ${field}, not ${list.length}.`);
}

export function readCents(record, field) {
  const value = present(record, field);
  const isAmount =
    typeof value === "string"
      ? AMOUNT_TEXT.test(trimmed(value))
      : typeof value === "bigint" || value instanceof Written;
  const parts = isAmount && DECIMAL.exec(trimmed(String(value)));
  if (!parts) {
    throw new Unusable(`The ${field} must be a number such as 1.50, not ${quoted(value)}.`);
  }
  const [, sign, whole, fraction, exponent = "0"] = parts;
  const digits = (whole + fraction).replace(/^0+/, "");
  if (!digits) return 0n;
  const centDigits = digits.length - fraction.length + Number(exponent) + 2;
  if (centDigits > MOST_CENT_DIGITS) {
    throw new Unusable(`The ${field} ${quoted(value)} is too large.`);
  }
  if (/[1-9]/.test(digits.slice(Math.max(centDigits, 0)))) {
    throw new Unusable(`The ${field} ${quoted(value)} has a fraction of a cent.`);
  }
  return BigInt(sign + digits.slice(0, centDigits).padEnd(centDigits, "0"));
}

export function readStake(record) {
  const cents = readCents(record, "stake");
  if (cents > 0n) return cents;
  throw new Unusable(`A stake of ${centsText(cents)} is impossible.`);
}
