// The records that a search finds, a page at a time.

import { get, post } from "./api.js";
import { byId, code, complain, count, field, say } from "./dom.js";
import { row } from "./entry.js";
import { go, query, route } from "./route.js";
import { fillSearch } from "./search.js";
import { offerApps } from "./state.js";

/** @typedef {{records: import("./state.js").Entry[], older: boolean, newer: boolean}} Page */

/** A call expires without a new record, so a page is also loaded again after this many milliseconds. */
const freshFor = 30_000;

const list = byId("feed-list");
/** @type {Map<string, HTMLElement>} by hash and fate */
let rows = new Map();
/** @type {string | undefined} */
let filled;
let shown = { search: "", head: -1, at: 0 };

/** @param {Page} page @param {Record<string, string | undefined>} terms */
function showPage({ records, older, newer }, terms) {
  const focused = document.activeElement;
  rows = new Map(records.map((entry) => {
    const key = `${entry.hash} ${JSON.stringify(entry.fate)}`;
    return [key, rows.get(key) ?? row(entry)];
  }));
  list.replaceChildren(...rows.values());
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  byId("feed").classList.remove("stale");
  byId("feed-empty").hidden = rows.size > 0;
  say(byId("feed-count"), `${count(rows.size, "record")}${older || newer ? " on this page" : ""}`);

  const numbers = records.map((entry) => entry.seq);
  field("older").disabled = !older || rows.size === 0;
  field("newer").disabled = !newer || rows.size === 0;
  byId("older").onclick = () => go("feed", { ...terms, after: "", before: Math.min(...numbers) });
  byId("newer").onclick = () => go("feed", { ...terms, before: "", after: Math.max(...numbers) });
}

/** Loads the page that the address selects, unless it is shown or being read. @param {import("./state.js").State} state */
export async function showFeed({ head, apps, verifies }) {
  const { terms } = route();
  const search = query(terms);
  offerApps(byId("feed-app"), apps, terms.app);
  byId("verify").hidden = !verifies;
  if (search !== filled) {
    filled = search;
    fillSearch(terms);
    say(byId("feed-title"), terms.conversation ? "Conversation" : "Feed");
    byId("feed").classList.add("stale");
    shown.head = -1;
    rows.clear();
  }
  const reading = shown.head >= 0 && list.querySelector("[open]") !== null;
  say(byId("feed-state"), reading ? "Held still while a record is open" : "Live");
  const current = search === shown.search && head === shown.head && Date.now() - shown.at < freshFor;
  if (reading || current) return;

  const page = /** @type {Page} */ (await get(`records?${search}`));
  if (search !== filled) return;
  shown = { search, head, at: Date.now() };
  say(byId("feed-empty"), head === 0 ? "Nothing is recorded yet. Point an agent's base URL at argfence." : "No record matches.");
  showPage(page, terms);
}

async function verify() {
  const result = byId("verified");
  result.className = "";
  result.replaceChildren("Verifying…");
  try {
    const { problem, records, head } = /** @type {{problem?: string, records: number, head: string}} */ (await post("verify"));
    result.className = problem ? "bad" : "";
    result.replaceChildren(...(problem ? [`The log was changed: ${problem}.`] : [`✓ The chain of ${count(records, "record")} is whole. Its head is `, code(head)]));
  } catch (error) {
    result.replaceChildren();
    complain(error);
  }
}

byId("verify").onclick = verify;
