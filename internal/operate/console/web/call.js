// The parts of a call that several views show.

import { code, html, inert } from "./dom.js";
import { link } from "./route.js";

/** @typedef {import("./state.js").Entry} Entry */

/** @type {Record<string, string>} */
export const rules = {
  P1: "Tool not asked for",
  P2: "Untrusted destination",
  P3: "Private data may leave",
  P4: "Action not the user's choice",
  P5: "Writes instructions",
  P6: "Secret leaving",
  P7: "Fact in no source",
  malformed: "Malformed arguments",
  paused: "Stop switch",
};

/** @param {Entry} entry */
export const badge = ({ verdict, kind, observed }) =>
  html("span", `badge ${verdict ?? "event"}`, observed && verdict !== "allow" && "would ", verdict ?? kind);

/** @param {string} rule */
export const ruleName = (rule) => html("span", "rule", html("b", "", rule), " ", rules[rule]);

/** Starts a line for each rule. @param {string} text */
const byRule = (text) => text.split(/ (?=P\d: )/).flatMap((part, i) => [i > 0 && html("br", ""), inert(part)]);

/** Shows the rules' sentences, in which values stand between backticks. @param {Entry} call */
export const reason = (call) =>
  call.reason && html("p", "reason", ...call.reason.split("`").flatMap((part, i) => (i % 2 ? [code(part)] : byRule(part))));

/** Says what let a call or a value pass. Refused calls and older records have no permit. @param {import("./api.js").Permit} [given] */
export function permit(given) {
  if (!given) return undefined;
  const basis = `${given.by}${given.approval ? ` ${given.approval}` : ""}${given.line ? `, line ${given.line} of the policy` : ""}`;
  const sentence = given.reason.split("`").map((part, i) => (i % 2 ? code(part) : inert(part)));
  return html("p", "permit", html("b", "", "Permit (", inert(basis), "): "), ...sentence);
}

/** @param {import("./api.js").Approval} approval */
export const coverage = ({ tool, values }) =>
  html("span", "", code(tool), values.length === 0 && " with any content",
    ...values.flatMap((v, i) => [i ? ", " : " with ", inert(v.arg || "a key"), v.link ? " linking to " : " = ", code(v.value)]));

/** @type {Record<string, string>} */
const fates = {
  released: "✓ Released",
  redacted: "✓ Released, redacted",
  observed: "✓ Ran, observed only",
  pending: "● Waiting for a decision",
  approved: "✓ Approved",
  denied: "✕ Denied",
  expired: "✕ Expired, never released",
  refused: "✕ Refused",
};

/** Says what became of a call. @param {import("./state.js").Fate} given */
export const fate = ({ status, by, ran, release }) =>
  html("span", `fate ${status}`, fates[status] ?? status, ...(by ? [" by ", inert(by)] : []), status === "approved" && (ran ? ", and released" : ", not released"),
    release !== undefined && ` once, in record ${release}`);

/**
 * Shows what ties a record to others, as links to them. Its number names one conversation,
 * whereas conversations that open alike share their first id.
 * @param {Partial<Entry>} entry
 */
export const identifiers = ({ seq, conversation, app, caller, caller_name, policy }) => [
  conversation && link("feed", { conversation: seq ?? conversation, order: "oldest" }, "Whole conversation"),
  app && html("span", "", "application ", link("feed", { app }, inert(app))),
  caller && html("span", "", "caller ", link("feed", { caller: caller_name ?? caller }, inert(caller_name ?? caller.slice(0, 8)))),
  policy && html("span", "", "policy ", inert(policy.slice(0, 8))),
];
