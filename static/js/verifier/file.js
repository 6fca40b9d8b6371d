// From a file's bytes to its JSON.

import { gettext } from "../i18n.js";
import { unusable } from "./findings.js";
import { parseStrictly } from "./json.js";
import { Unusable } from "./unusable.js";

const MAX_FILE_MEGABYTES = 256;
// Parsing takes memory by the value, not the byte. A pair of the largest spins has 8 million.
const MAX_VALUES = 10_000_000;

export async function bytesOf(file) {
  if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) {
    const most = MAX_FILE_MEGABYTES;
    throw new Unusable(
      gettext("A browser checks up to %(most)s MB. Use fairhouse verify.", { most }),
    );
  }
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Unusable(gettext("That could not be read as a file."));
  });
  return new Uint8Array(buffer);
}

export function parseFile(bytes) {
  const text = decode(bytes);
  if (!text.trim()) throw unusable("empty");
  if (countOf(/[,[{]/g, text) > MAX_VALUES) throw unusable("too_many_values");
  return parseStrictly(text, {
    notJson: (reason) => unusable("not_json", { reason }),
    repeated: () => unusable("repeated_field"),
  });
}

/** JSON starts with an ASCII character or a byte-order mark, so two bytes tell its encoding. */
function decode(bytes) {
  const [first, second] = bytes;
  let encoding = "utf-8";
  if (first === 0xfe || first === 0) encoding = "utf-16be";
  else if (first === 0xff || second === 0) encoding = "utf-16le";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text;
  } catch {
    // Refused below, as UTF-32 is.
  }
  throw unusable("not_unicode");
}

function countOf(pattern, text) {
  let count = 0;
  while (pattern.test(text)) count += 1;
  return count;
}
