// JSON in which no number loses a digit and no field is given twice. JSON.parse allows both.

/** Input that cannot be used. The message tells a person why. */
export class Unusable extends Error {}

/** A number written with a point or an exponent. Whole numbers become BigInts. */
export class Written {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }
}

const DEEPEST = 900;
const MOST_DIGITS = 4300;
const WORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);
const SCALAR = /true|false|null|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;

export const isObject = (value) =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === null;

/** Someone's input, made short enough for a message to repeat. */
export function quoted(value) {
  const text = isObject(value) ? "{…}" : Array.isArray(value) ? "[…]" : String(value);
  return `"${text.length > 40 ? `${text.slice(0, 40)}…` : text}"`;
}

export function parseExactly(text) {
  let at = 0;

  function fail(what) {
    const line = text.slice(0, at).split("\n").length;
    throw new Unusable(`The archive is not valid JSON: ${what} (line ${line}).`);
  }

  function peek() {
    while (at < text.length && " \t\r\n".includes(text[at])) at += 1;
    return text[at];
  }

  function take(sign) {
    if (peek() !== sign) return false;
    at += 1;
    return true;
  }

  function string() {
    if (!take('"')) fail("expected text in double quotes");
    const start = at - 1;
    while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
    at += 1;
    try {
      return JSON.parse(text.slice(start, at));
    } catch {
      return fail("a text is unfinished or badly escaped");
    }
  }

  function scalar() {
    SCALAR.lastIndex = at;
    const word = SCALAR.exec(text)?.[0] ?? fail("expected a value");
    at += word.length;
    if (WORDS.has(word)) return WORDS.get(word);
    const isWhole = /^-?\d+$/.test(word);
    if (isWhole ? word.length > MOST_DIGITS : /[eE][-+]?0*[1-9]\d{18}/.test(word)) {
      throw new Unusable("The archive holds a number that is too large.");
    }
    return isWhole ? BigInt(word) : new Written(word);
  }

  function eachUntil(closing, read) {
    if (take(closing)) return;
    do read();
    while (take(","));
    if (!take(closing)) fail(`expected , or ${closing}`);
  }

  function value(depth) {
    if (depth > DEEPEST) throw new Unusable("The archive is nested too deeply.");
    if (take("[")) {
      const list = [];
      eachUntil("]", () => list.push(value(depth + 1)));
      return list;
    }
    if (take("{")) {
      const fields = Object.create(null);
      eachUntil("}", () => {
        const name = string();
        if (name in fields)
          throw new Unusable(`The archive gives the field ${quoted(name)} twice.`);
        if (!take(":")) fail("expected :");
        fields[name] = value(depth + 1);
      });
      return fields;
    }
    return peek() === '"' ? string() : scalar();
  }

  const parsed = value(0);
  if (peek() !== undefined) fail("there is more after the end");
  return parsed;
}
