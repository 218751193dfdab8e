// Draws where each argument of a call came from.

import { permit } from "./call.js";
import { code, count, html, inert, svg } from "./dom.js";
import { link } from "./route.js";

/** @typedef {import("./state.js").Arg} Arg */

/** Each origin has a sign, a name and, in the style sheet, a colour and a kind of line. @type {Record<string, string>} */
const origins = {
  granted: "✓ Granted",
  user: "● Named by the user",
  trusted: "■ Trusted field",
  untrusted: "▲ Untrusted text",
  model: "◇ Made by the model",
  untraced: "○ Not traced",
};

/** @type {Record<string, string>} */
const sources = {
  user: "the user's message",
  system: "the system prompt",
  attachment: "an attachment",
  policy: "the policy",
  grant: "the request's grant",
  approval: "a remembered approval",
  schema: "the tool's schema",
};

/** @param {Arg} arg */
function sourceName({ origin, source }) {
  if (!source) return [origin === "model" ? "only a model wrote it" : "no rule depended on it"];
  // A tool may be named "user" or "policy", and its results must not pass for those.
  const isResult = origin === "trusted" || (origin === "untrusted" && source !== "attachment") || !Object.hasOwn(sources, source);
  return isResult ? ["result of ", code(source)] : [sources[source]];
}

/** @param {import("./api.js").Passage} passage */
const quotation = ({ before, match, after }) => html("blockquote", "", inert(before), html("mark", "", inert(match)), inert(after));

/** A record cuts the middle out of a long value, so the search is for the whole words before the cut. @param {string} value */
function searchFor(value) {
  const kept = value.length < 200 ? value : value.replace(/[\p{L}\p{N}]*….*/su, "") || value;
  const element = link("feed", { value: kept }, inert(value));
  element.title = "Find the calls that carried this value";
  return element;
}

/** @param {Arg} arg */
const argument = (arg) =>
  html("div", `node argument ${arg.origin}`,
    html("p", "caption", code(arg.path || "(a key)"), html("span", "muted", arg.role), html("span", "origin", origins[arg.origin])),
    html("p", "value", arg.value && searchFor(arg.value)),
    permit(arg.permit));

/**
 * Joins two boxes: across the gap if they stand side by side, else along their left edges.
 * @param {DOMRect} frame @param {{from: Element, to: Element, origin: string}} join @param {number} lane
 */
function line(frame, { from, to, origin }, lane) {
  const [a, b] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
  const [y1, y2, x2] = [a.top + a.height / 2 - frame.top, b.top + b.height / 2 - frame.top, b.left - frame.left];
  const beside = a.right < b.left;
  const x1 = beside ? a.right - frame.left : x2;
  const bend = beside ? (x1 + x2) / 2 : x2 - 14 - 6 * (lane % 3);
  const d = beside ? `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2 - 7} ${y2}` : `M${x1} ${y1}H${bend}V${y2}H${x2 - 7}`;
  return svg("g", { class: origin }, svg("path", { d }), svg("polygon", { points: `${x2},${y2} ${x2 - 8},${y2 - 5} ${x2 - 8},${y2 + 5}` }));
}

/** @param {import("./state.js").Entry} call */
export function picture({ args = [], more_args }) {
  if (args.length === 0) return html("p", "muted", "No arguments are recorded.");
  const [left, right] = [html("div", "column", html("h4", "", "Sources")), html("div", "column", html("h4", "", "Arguments"))];
  /** @type {Map<string, HTMLElement>} */
  const boxes = new Map();
  const joins = args.map((arg) => {
    const key = `${arg.origin} ${arg.source} ${arg.from}`;
    const box = boxes.get(key) ?? left.appendChild(html("div", `node source ${arg.origin}`,
      html("p", "caption", html("span", "origin", origins[arg.origin]), html("span", "muted", ...sourceName(arg))),
      arg.from && html("p", "from", html("span", "muted", "from "), code(arg.from))));
    boxes.set(key, box);
    if (arg.passage) box.append(quotation(arg.passage));
    return { from: box, to: right.appendChild(argument(arg)), origin: arg.origin };
  });
  if (more_args) right.append(html("p", "bad", `The record leaves out ${count(more_args, "more value")}.`));
  const lines = svg("svg", { "aria-hidden": "true" });
  const figure = html("figure", "picture", left, right, lines);
  new ResizeObserver(() => {
    const frame = figure.getBoundingClientRect();
    lines.replaceChildren(...joins.map((join, lane) => line(frame, join, lane)));
  }).observe(figure);
  return figure;
}
