// What the server said about the signed-in player when it drew this page.

export const playerOn = (page) =>
  JSON.parse(page.getElementById("player-data")?.textContent ?? "null");

export const player = playerOn(document);
