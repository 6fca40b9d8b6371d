// The hash stream on WebCrypto.

export const utf8 = (text) => new TextEncoder().encode(text);

export const hasWebCrypto = () => Boolean(globalThis.crypto?.subtle);

export const hex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** SHA-256 of the seed's text, not of the bytes that its digits spell. */
export async function commitmentOf(serverSeed) {
  return hex(await crypto.subtle.digest("SHA-256", utf8(serverSeed)));
}

/** Number() rounds the 64 bits once, and dividing by a power of two is exact. It can give 1. */
export const unitOf = (digest) => Number(new DataView(digest).getBigUint64(0)) / 2 ** 64;

/** Gives a function from a nonce and a cursor to that draw. */
export async function drawsOf(serverSeed, clientSeed) {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", utf8(serverSeed), hmac, false, ["sign"]);
  return async (nonce, cursor) => {
    const message = `${clientSeed}-${nonce}-${cursor}`;
    const digest = await crypto.subtle.sign("HMAC", key, utf8(message));
    return { message, digest, u: unitOf(digest) };
  };
}
