// The games that the browser can check, each under its name in the API. See verifier/contract.js.

export { bonus } from "./bonus.js";
export { koban } from "./koban.js";
export { roulette } from "./roulette.js";
