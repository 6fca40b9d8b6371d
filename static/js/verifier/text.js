// Reading files however they were saved, and seeds however they were pasted.

import { Unusable, quoted } from "./unusable.js";

export const MAX_NONCE = 2n ** 53n - 1n;

// Not \s, which would take U+FEFF for a space and so accept seeds that the house refuses.
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const UNPRINTABLE = /(?![\u200c\u200d])[\p{C}\p{Zl}\p{Zp}]/u;

export function trimmed(text) {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text[start])) start += 1;
  while (start < end && SPACE.test(text[end - 1])) end -= 1;
  return text.slice(start, end);
}

export function cleanHex(typed, name) {
  const text = typed.split(SPACE).join("").toLowerCase();
  if (/^[0-9a-f]{64}$/.test(text)) return text;
  const rest = text.length === 64 ? ", and not all are hexadecimal" : "";
  throw new Unusable(
    `The ${name} must be 64 characters, each 0 to 9 or a to f; this has ${text.length}${rest}.`,
  );
}

export function cleanClientSeed(typed) {
  const seed = trimmed(typed);
  const { length } = [...seed];
  if (length < 1 || length > 64) {
    throw new Unusable(`The client seed must have 1 to 64 characters, not ${length}.`);
  }
  const code = UNPRINTABLE.exec(seed)?.[0].codePointAt(0).toString(16).toUpperCase();
  if (code) {
    throw new Unusable(`The client seed must be printable, but holds U+${code.padStart(4, "0")}.`);
  }
  return seed;
}

export function cleanNonce(typed) {
  const text = trimmed(typed);
  if (/^\d{1,16}$/.test(text) && BigInt(text) <= MAX_NONCE) return BigInt(text);
  throw new Unusable(
    `The nonce must be a whole number from 0 to ${MAX_NONCE}, not ${quoted(typed)}.`,
  );
}

/** UTF-8, -16 or -32, with or without a byte-order mark, else Windows-1252. */
export function decodeFile(bytes) {
  const encoding = encodingOf(bytes);
  try {
    const text = encoding.startsWith("utf-32")
      ? decodeUtf32(bytes, encoding.endsWith("le"))
      : new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.replace(/^\ufeff+/, "");
  } catch {
    const text = new TextDecoder("windows-1252").decode(bytes);
    if (encoding === "utf-8" && !/[\x81\x8d\x8f\x90\x9d]/.test(text)) return text;
    throw new Unusable("The archive is not a text file.");
  }
}

function encodingOf(bytes) {
  const startsWith = (...mark) => mark.every((byte, place) => bytes[place] === byte);
  if (startsWith(0xff, 0xfe, 0, 0)) return "utf-32le";
  if (startsWith(0, 0, 0xfe, 0xff)) return "utf-32be";
  if (startsWith(0xff, 0xfe)) return "utf-16le";
  if (startsWith(0xfe, 0xff)) return "utf-16be";
  const head = bytes.subarray(0, 400);
  const [even, odd] = [0, 1].map((side) => head.filter((b, at) => !b && at % 2 === side).length);
  if (Math.max(even, odd) <= Math.floor(head.length / 4)) return "utf-8";
  return even > odd ? "utf-16be" : "utf-16le";
}

function decodeUtf32(bytes, littleEndian) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let text = "";
  for (let at = 0; at < bytes.length; at += 4) {
    text += String.fromCodePoint(view.getUint32(at, littleEndian));
  }
  return text;
}
