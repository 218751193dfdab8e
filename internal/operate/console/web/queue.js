// The calls that a person may still approve.

import { badge, coverage, identifiers, reason, ruleName } from "./call.js";
import { byId, code, count, field, html, say, when } from "./dom.js";
import { picture } from "./picture.js";
import { go, query, recordLink } from "./route.js";
import { isPaused, offerApps } from "./state.js";
import { Card, SteadyList } from "./steady.js";

/** @typedef {import("./state.js").Waiting} Waiting */
/** @typedef {import("./state.js").State} State */

/** How many calls the server puts on a page. */
const pageSize = 100;

const once = { label: "Approve once", classes: "primary", path: "approve", scope: "once", outcome: "✓ Approved once" };
const deny = { label: "Deny", classes: "danger", path: "deny", outcome: "✕ Denied" };
const lasting = [
  { label: "For this conversation", classes: "", path: "approve", scope: "conversation", outcome: "✓ Approved for this conversation" },
  { label: "Always", classes: "", path: "approve", scope: "always", outcome: "✓ Approved always" },
];

/**
 * Shows all of a call, whose hidden characters the server has spelt out. It has no
 * scroll bar of its own, so the way to the buttons leads past every line.
 * @param {string} text
 */
function whole(text) {
  const lines = text.split("\n");
  return html("section", "whole",
    html("h4", "", `The whole call, ${count(lines.length, "line")}`),
    ...lines.map((line) => html("p", "", line)));
}

/** @param {Waiting} call @param {boolean} mayDecide */
function card(call, mayDecide) {
  const choices = call.remember ? [once, ...lasting, deny] : [once, deny];
  const card = new Card({ id: call.seq, hash: call.hash }, mayDecide ? choices : [],
    html("div", "heading", badge(call), html("h3", "", code(call.tool)), ...call.rules.map(ruleName), html("span", "meta", recordLink(call.seq), " · ", when(call.time))),
    html("p", "presence", html("span", "waiting", "An agent is waiting for your answer"), html("span", "gone", "Refused; an approval passes its next try"),
      html("span", "times")),
    html("p", "facts", ...identifiers({ ...call, policy: "" })),
    reason(call),
    picture(call),
    whole(call.whole ?? ""),
    call.remember
      ? html("p", "covers", "A lasting approval lets this caller run ", coverage(call.remember), ", whatever the content.")
      : html("p", "covers", "This call can only be approved once: it writes instructions, or its values are secret or very long."));
  card.element.append(mayDecide
    ? html("p", "hindrance", "Paused: an approval would release nothing. Resume first.")
    : html("p", "covers", "Only an approver can decide this call."));
  card.element.ariaLabel = `Call ${call.seq}`;
  return card;
}

const list = new SteadyList("queue", {
  card,
  lapsed: "No longer in the queue",
  empty: "Nothing needs a decision. While this page is visible, calls that ask will wait here for you.",
});

/** The undecided calls that have a card, by hash. The server sends a call's whole copy only once. @type {Map<string, Waiting>} */
let known = new Map();
/** The part of the queue that is shown. It stays while another view is open. */
let part = { app: "", page: 1 };

/** Asks for the part that is shown, and names the calls that the page has. */
export const queueQuery = () =>
  query({ app: part.app, offset: (part.page - 1) * pageSize, known: [...known.values()].map((call) => `${call.seq}:${call.hash.slice(0, 12)}`).join() });

/** Turns to the part that the address names. @param {Record<string, string | undefined>} terms */
export function turnQueue({ app = "", page = "" }) {
  const wanted = { app, page: /^[1-9]\d{0,5}$/.test(page) ? Number(page) : 1 };
  if (wanted.app === part.app && wanted.page === part.page) return;
  part = wanted;
  known.clear();
  list.clear();
}

/**
 * Returns the calls that get a card. A call keeps its card when newer ones push it
 * to another page, and the newer ones get theirs when there is room.
 * @param {State} state
 */
function callsToShow({ queue, elsewhere }) {
  const pushed = elsewhere.flatMap(({ hash, held }) => {
    const call = known.get(hash);
    return call ? [{ ...call, held }] : [];
  });
  const kept = [...queue.filter((call) => known.has(call.hash)), ...pushed].map((call) => ({ ...call, whole: known.get(call.hash)?.whole }));
  return [...kept, ...queue.filter((call) => !known.has(call.hash))].slice(0, pageSize);
}

/** @param {State} state */
function showTotals({ queue, total, apps }) {
  const held = queue.filter((call) => call.held).length;
  const agents = held === pageSize && total > held ? `${held} or more agents` : count(held, "agent");
  say(byId("count"), total.toLocaleString());
  byId("count").hidden = total === 0;
  byId("count").classList.toggle("urgent", held > 0);
  say(byId("queue-summary"), [total && `${total.toLocaleString()} to decide`, held && `${agents} waiting`].filter(Boolean).join(", "));
  document.title = held ? `(${held}) argfence` : "argfence";

  const pages = Math.max(1, Math.ceil(total / pageSize));
  offerApps(byId("queue-app"), apps, part.app);
  say(byId("queue-page"), `Page ${part.page} of ${pages}`);
  field("queue-previous").disabled = part.page === 1;
  field("queue-next").disabled = part.page >= pages;
  byId("queue-previous").onclick = () => go("queue", { ...part, page: Math.min(pages, part.page - 1) });
}

/** @param {State} state */
export function showQueue(state) {
  const calls = callsToShow(state);
  known = new Map(calls.map((call) => [call.hash, call]));
  list.update(calls, state);
  for (const [hash, card] of list.cards) {
    const call = known.get(hash);
    card.element.classList.toggle("held", call?.held ?? false);
    if (!call) continue;
    card.setPaused(isPaused(state, call.app));
    say(/** @type {HTMLElement} */ (card.element.querySelector(".times")), call.count > 1 ? `Tried ${call.count} times` : "");
  }
  showTotals(state);
  if (state.total > 0) say(byId("queue-empty"), "This page is empty. The calls are on earlier pages.");

  field("queue-tidy").disabled = list.cards.size === 0;
  byId("queue-tidy").onclick = () => {
    const undecided = state.queue.filter((call) => !list.cards.get(call.hash)?.settledAt);
    const queue = undecided.map((call) => ({ ...call, whole: call.whole ?? known.get(call.hash)?.whole }));
    known.clear();
    list.clear();
    showQueue({ ...state, queue, elsewhere: [] });
    scrollTo(0, 0);
  };
}

byId("queue-app").oninput = () => go("queue", { app: field("queue-app").value });
byId("queue-next").onclick = () => go("queue", { ...part, page: part.page + 1 });
