// Parsing JSON so that no document can mean two things.

/** `notJson(reason)` and `repeated()` make the errors that it throws. */
export function parseStrictly(text, { notJson, repeated }) {
  let parsed, written;
  try {
    parsed = JSON.parse(text);
    written = JSON.stringify(parsed);
  } catch (error) {
    throw notJson(error.message);
  }
  // Of a field given twice JSON.parse keeps the last, while a reader may believe the first.
  if (fieldCount(written) !== fieldCount(text)) throw repeated();
  return parsed;
}

/** The colons outside strings. */
function fieldCount(json) {
  let [count, isInString] = [0, false];
  for (let at = 0; at < json.length; at += 1) {
    if (json[at] === "\\") at += 1;
    else if (json[at] === '"') isInString = !isInString;
    else if (json[at] === ":" && !isInString) count += 1;
  }
  return count;
}
