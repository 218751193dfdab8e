// Switches views, and keeps the page current.

import { Refusal, explain, get, post } from "./api.js";
import { byId, complain, field, say } from "./dom.js";
import { showFeed } from "./feed.js";
import { loginRefused, startLogin } from "./login.js";
import { known, showQueue } from "./queue.js";
import { remembered } from "./remembered.js";
import { showTrends } from "./trends.js";

/** In milliseconds. The server forgets an attendant after ten seconds. */
const pollEvery = 1000;
const attendEvery = 3000;

const tabs = [...document.querySelectorAll("nav button")].map((tab) => /** @type {HTMLElement} */ (tab));
let attended = 0;
let polling = false;

/** @param {string} problem empty while connected */
function showConnection(problem) {
  say(byId("status"), problem ? "Disconnected" : "Live");
  byId("status").className = problem ? "down" : "up";
  say(byId("offline"), problem && `Disconnected: ${problem}. What you see may be out of date. Trying again…`);
  byId("offline").hidden = !problem;
}

async function refresh() {
  const state = /** @type {import("./api.js").State} */ (await get(`state?known=${known()}`));
  byId("paused").hidden = !state.paused;
  field("pause").disabled = state.paused;
  showQueue(state);
  remembered.update(state.remembered);
  if (!byId("feed").hidden) await showFeed(state.head);
  if (!byId("trends").hidden) await showTrends();
  if (Date.now() - attended > attendEvery) {
    await post("attend");
    attended = Date.now();
  }
}

/** A hidden page asks for nothing, so that no call waits for a person who is not looking. */
async function poll() {
  if (polling || document.hidden || byId("app").hidden) return;
  polling = true;
  try {
    await refresh();
    showConnection("");
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) loginRefused();
    else showConnection(explain(error));
  }
  polling = false;
}

/** @param {HTMLElement} chosen */
function open(chosen) {
  for (const tab of tabs) {
    tab.ariaCurrent = tab === chosen ? "page" : null;
    byId(tab.dataset.view ?? "").hidden = tab !== chosen;
  }
  poll();
}

for (const tab of tabs) tab.onclick = () => open(tab);
for (const order of ["pause", "resume"]) byId(order).onclick = () => post(order).then(poll, complain);
for (const id of ["name", "login-name"]) byId(id).oninput = () => localStorage.setItem("name", field(id).value);
new ResizeObserver(() => document.documentElement.style.setProperty("--top", `${byId("top").offsetHeight}px`)).observe(byId("top"));
document.addEventListener("visibilitychange", poll);
setInterval(poll, pollEvery);
open(tabs[0]);
startLogin(poll);
