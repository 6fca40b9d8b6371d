// Input that cannot be used, and repeating it in a message.

/** The message tells a person why. For an archive, `cause` says the same as a finding. */
export class Unusable extends Error {}

export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Someone's input, made short enough for a message to repeat. */
export function shortened(value, most = 40) {
  const text = isObject(value) ? "{…}" : Array.isArray(value) ? "[…]" : String(value ?? "–");
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

export const quoted = (value, most) => `"${shortened(value, most)}"`;
