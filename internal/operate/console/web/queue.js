// The calls that a person may still approve.

import { badge, coverage, reason, ruleName } from "./call.js";
import { byId, code, count, field, html, say, when } from "./dom.js";
import { picture } from "./picture.js";
import { Card, SteadyList } from "./steady.js";

/** @typedef {import("./api.js").Waiting} Waiting */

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

/** @param {Waiting} call */
function card(call) {
  const card = new Card({ id: call.seq, hash: call.hash }, call.remember ? [once, ...lasting, deny] : [once, deny],
    html("div", "heading", badge(call), html("h3", "", code(call.tool)), ...call.rules.map(ruleName), html("span", "meta", `#${call.seq} · `, when(call.time))),
    html("p", "presence", html("span", "waiting", "An agent is waiting for your answer"), html("span", "gone", "Refused; an approval passes its next try")),
    reason(call),
    picture(call),
    whole(call.whole ?? ""),
    call.remember
      ? html("p", "covers", "A lasting approval lets this caller run ", coverage(call.remember), ", whatever the content.")
      : html("p", "covers", "This call can only be approved once: it writes instructions, or its values are secret or very long."));
  card.element.ariaLabel = `Call ${call.seq}`;
  return card;
}

const list = new SteadyList("queue", {
  card,
  lapsed: "No longer in the queue",
  empty: "Nothing needs a decision. While this page is visible, calls that ask will wait here for you.",
});

/** The whole copy of each call in the queue, by hash. The server sends each only once. @type {Map<string, string | undefined>} */
let wholes = new Map();

/** Names the calls whose whole copy the page has. */
export const known = () => [...wholes.keys()].map((hash) => hash.slice(0, 12)).join();

/** @param {{queue: Waiting[], more: boolean}} state */
export function showQueue({ queue, more }) {
  for (const call of queue) call.whole ??= wholes.get(call.hash);
  wholes = new Map(queue.map((call) => [call.hash, call.whole]));
  const held = queue.filter((call) => call.held);
  list.update([...held, ...queue.filter((call) => !call.held)]);
  for (const [hash, card] of list.cards) card.element.classList.toggle("held", held.some((call) => call.hash === hash));

  const total = `${queue.length}${more ? "+" : ""}`;
  say(byId("count"), total);
  byId("count").hidden = queue.length === 0;
  byId("count").classList.toggle("urgent", held.length > 0);
  say(byId("queue-summary"), held.length ? `${count(held.length, "agent")} waiting` : queue.length ? `${total} to decide` : "");
  field("queue-tidy").disabled = list.cards.size === 0;
  document.title = held.length ? `(${held.length}) argfence` : "argfence";
  byId("queue-tidy").onclick = () => {
    const undecided = queue.filter((call) => !list.cards.get(call.hash)?.settledAt);
    list.clear();
    showQueue({ queue: undecided, more });
    scrollTo(0, 0);
  };
}
