// The log, the latest record first.

import { get, post } from "./api.js";
import { badge, coverage, identifiers, permit, reason, ruleName, rules } from "./call.js";
import { byId, code, complain, count, field, html, inert, say, when } from "./dom.js";
import { picture } from "./picture.js";

/** @typedef {import("./api.js").Entry} Entry */

const list = byId("feed-list");
/** Where each page back from the live one starts. @type {number[]} */
let pages = [];
/** @type {Map<string, HTMLElement>} by hash */
let rows = new Map();
let oldest = 0;
let shown = { query: "", head: -1 };

/** @param {Entry} entry */
function gist({ kind, args = [], ref, scope, by }) {
  if (kind === "call") return args.slice(0, 3).flatMap((arg) => [html("span", "muted", inert(arg.path), " "), inert(arg.value), " "]);
  return [inert([ref && `#${ref}`, scope, by && `by ${by}`].filter(Boolean).join(" "))];
}

/** @param {Entry} entry */
function row(entry) {
  const details = html("details", "",
    html("summary", "",
      html("span", "muted stamp", `#${entry.seq} · `, when(entry.time)), badge(entry), code(entry.tool),
      html("span", "gist", ...gist(entry)), html("b", "rules", entry.rules.join(" "))));
  const open = () => details.append(html("div", "opened",
    entry.rules.length > 0 && html("div", "heading", ...entry.rules.map(ruleName)),
    reason(entry),
    permit(entry.permit),
    entry.kind === "call" && picture(entry),
    entry.approval && coverage(entry.approval),
    html("p", "facts", html("span", "", `hash ${entry.hash.slice(0, 8)}`), entry.surface && inert(entry.surface), ...identifiers(entry))));
  details.addEventListener("toggle", open, { once: true });
  return details;
}

function currentQuery() {
  const query = new URLSearchParams(field("show").value);
  query.set("rule", field("rule").value);
  query.set("tool", field("tool").value.trim());
  query.set("before", String(pages.at(-1) ?? ""));
  return query.toString();
}

/** Loads the page that the filters select, unless it is shown or being read. @param {number} head the log's last record */
export async function showFeed(head) {
  const query = currentQuery();
  const reading = list.querySelector("[open]") !== null;
  say(byId("feed-state"), pages.length ? `Page ${pages.length + 1}` : reading ? "Held still while a record is open" : "Live");
  if (query === shown.query && (head === shown.head || reading || pages.length > 0)) return;
  const { records, more } = /** @type {{records: Entry[], more: boolean}} */ (await get(`records?${query}`));
  if (query !== currentQuery()) return;
  shown = { query, head };

  const focused = document.activeElement;
  rows = new Map(records.map((entry) => [entry.hash, rows.get(entry.hash) ?? row(entry)]));
  oldest = records.at(-1)?.seq ?? 0;
  list.replaceChildren(...rows.values());
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  byId("feed-empty").hidden = rows.size > 0;
  say(byId("feed-empty"), head === 0 ? "Nothing is recorded yet. Point an agent's base URL at argfence." : "No record matches.");
  field("older").disabled = !more;
  field("newer").disabled = pages.length === 0;
}

/** @param {number[]} to */
function turn(to) {
  pages = to;
  showFeed(shown.head).then(() => scrollTo(0, 0), complain);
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

byId("rule").append(...Object.entries(rules).map(([rule, name]) => new Option(`${rule}: ${name}`, rule)));
byId("filters").oninput = () => turn([]);
byId("filters").onsubmit = (event) => event.preventDefault();
byId("older").onclick = () => turn([...pages, oldest]);
byId("newer").onclick = () => turn(pages.slice(0, -1));
byId("verify").onclick = verify;
