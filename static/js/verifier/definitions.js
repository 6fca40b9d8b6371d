// The texts that some games are played by. A round names one by its hash, which is never believed.

import { hex, utf8 } from "./draws.js";
import { unusable } from "./findings.js";
import { isObject, quoted } from "./unusable.js";

const LONE_SURROGATE = /(\p{Cs})/u;

/** TextEncoder would write U+FFFD, and so give two different texts one hash. */
function bytesOf(piece, place) {
  if (place % 2 === 0) return utf8(piece);
  const code = piece.charCodeAt(0);
  return Uint8Array.of(0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f));
}

export async function hashOf(text) {
  const bytes = LONE_SURROGATE.test(text)
    ? await new Blob(text.split(LONE_SURROGATE).map(bytesOf)).arrayBuffer()
    : utf8(text);
  return hex(await crypto.subtle.digest("SHA-256", bytes));
}

export class Definitions {
  #texts;
  // Refusals are kept too, or a file could have one long, bad text read for each of its rounds.
  #read = new Map();

  /** Takes `{ hash: text }`, or anything that a file has in its place. */
  constructor(texts) {
    this.#texts = isObject(texts) ? texts : {};
  }

  has(hash) {
    return typeof hash === "string" && typeof this.#texts[hash] === "string";
  }

  /** What `reader` makes of the text. Throws Unusable if that is missing, or has another hash. */
  read(hash, reader) {
    if (!this.#read.has(hash)) this.#read.set(hash, this.#readAnew(hash, reader));
    return this.#read.get(hash);
  }

  async #readAnew(hash, reader) {
    const named = quoted(hash, 64);
    if (!this.has(hash)) throw unusable("missing_definition", { hash: named });
    const [definition, actual] = [reader(this.#texts[hash]), await hashOf(this.#texts[hash])];
    if (actual === hash) return definition;
    throw unusable("wrong_definition", { actual, hash: named });
  }
}
