// Switches views, and keeps the page current.

import { Refusal, explain, get, send } from "./api.js";
import { expectAnswer, showConnection } from "./connection.js";
import { byId, say } from "./dom.js";
import { showFeed } from "./feed.js";
import { loginRefused, startLogin } from "./login.js";
import { showPauses } from "./pause.js";
import { forgetPerson, greet } from "./person.js";
import { queueQuery, showQueue, turnQueue } from "./queue.js";
import { showRecord } from "./record.js";
import { showRemembered } from "./remembered.js";
import { route } from "./route.js";
import { showTrends } from "./trends.js";

/** @typedef {import("./state.js").State} State */

/** In milliseconds. The server forgets an attendant after ten seconds. */
const pollEvery = 1000;
const attendEvery = 3000;

/** The views that ask the server for more than the state. @type {Record<string, ((state: State) => Promise<void>) | undefined>} */
const loaders = { feed: showFeed, record: showRecord, trends: showTrends };

/** @type {State | undefined} */
let state;
let attended = 0;
let polling = false;
/** The addresses whose views are being loaded. @type {Set<string>} */
const loading = new Set();

/** Loads the open view. Polling does not wait for it, so that a slow search cannot hide a held call. */
async function load() {
  const address = location.hash;
  if (!state || loading.has(address) || byId("app").hidden) return;
  loading.add(address);
  const problem = await loaders[route().view]?.(state).then(() => "", (error) => `This view cannot be shown: ${explain(error)}.`);
  loading.delete(address);
  if (address !== location.hash) return;
  say(byId("problem"), problem ?? "");
  if (problem) byId(route().view).classList.add("stale");
}

/** Tells the server that an approver is watching. @param {State} state */
async function attend({ approves, apps }) {
  const mayDecide = approves || apps.some((app) => app.approves);
  if (!mayDecide || Date.now() - attended < attendEvery) return;
  await send("attend", { method: "POST", body: "{}", signal: AbortSignal.timeout(8000) });
  attended = Date.now();
}

/** Returns false if the person turned to another page of the queue meanwhile. */
async function refresh() {
  await greet();
  const asked = queueQuery();
  const answer = /** @type {State} */ (await get(`state?${asked}`));
  if (asked !== queueQuery()) return false;
  state = answer;
  showPauses(state);
  showQueue(state);
  showRemembered(state);
  load();
  await attend(state);
  return true;
}

/** A hidden page asks for nothing, so that no call waits for a person who is not looking. */
async function poll() {
  if (polling || document.hidden || byId("app").hidden) return;
  polling = true;
  expectAnswer();
  try {
    let current = false;
    while (!current) current = await refresh();
    showConnection("");
  } catch (error) {
    const refused = error instanceof Refusal && error.status === 401;
    showConnection(refused ? "" : explain(error));
    if (refused) loginRefused();
  }
  polling = false;
}

/** Opens the view that the address names. */
function open() {
  const { view, terms } = route();
  for (const section of document.querySelectorAll("main > section")) byId(section.id).hidden = section.id !== view;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.getAttribute("data-view") === view ? "page" : null;
  if (view === "queue") turnQueue(terms);
  say(byId("problem"), "");
  scrollTo(0, 0);
  load();
  poll();
}

new ResizeObserver(() => document.documentElement.style.setProperty("--top", `${byId("top").offsetHeight}px`)).observe(byId("top"));
addEventListener("hashchange", open);
document.addEventListener("visibilitychange", poll);
setInterval(poll, pollEvery);
startLogin(() => {
  forgetPerson();
  open();
});
