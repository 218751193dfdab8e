// Says whether what the page shows is current.

import { byId, say } from "./dom.js";

/** How long the server may be silent, in milliseconds. */
const silence = 5000;
let timer = 0;

/** @param {string} problem empty while connected */
export function showConnection(problem) {
  clearTimeout(timer);
  say(byId("status"), problem ? "Disconnected" : "Live");
  byId("status").className = problem ? "down" : "up";
  say(byId("offline"), problem && `Disconnected: ${problem}. What you see may be out of date. Trying again…`);
  byId("offline").hidden = !problem;
}

/** Starts the clock for an answer. A server that hangs gives no error, so only time can tell. */
export function expectAnswer() {
  clearTimeout(timer);
  timer = setTimeout(() => showConnection("argfence does not answer"), silence);
}
