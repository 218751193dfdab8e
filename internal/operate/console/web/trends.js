// What was stopped, or would have been, over time and by rule and tool.

import { get } from "./api.js";
import { ruleName } from "./call.js";
import { byId, code, complain, count, field, html } from "./dom.js";

/** @typedef {import("./api.js").Tally} Tally */

const verdicts = ["block", "ask", "redact"];
const hour = 3600_000;
let shown = "";

/** @param {Tally[]} tallies */
const sum = (tallies) => tallies.reduce((total, tally) => total + tally.calls, 0);

/** @param {Tally[]} tallies @param {string} verdict */
const sumOf = (tallies, verdict) => sum(tallies.filter((tally) => tally.verdict === verdict));

/** Returns one bar, split by verdict. @param {Tally[]} tallies @param {number} most @param {string} label */
function bar(tallies, most, label) {
  const element = html("div", "stacked", ...verdicts.map((verdict) => {
    const part = html("span", `fill ${verdict}`);
    part.style.flexBasis = `${(100 * sumOf(tallies, verdict)) / most}%`;
    return part;
  }));
  element.role = "img";
  element.title = element.ariaLabel = `${label}: ${verdicts.map((verdict) => `${sumOf(tallies, verdict)} ${verdict}`).join(", ")}`;
  return element;
}

/** Returns when each column starts: each hour of one day, else each local day. @param {number} days */
function periods(days) {
  const now = new Date();
  if (days === 1) return Array.from({ length: 24 }, (_, i) => (Math.floor(+now / hour) - 23 + i) * hour);
  return Array.from({ length: days }, (_, i) => +new Date(now.getFullYear(), now.getMonth(), now.getDate() - days + 1 + i));
}

/** @param {Tally[]} tallies @param {number[]} starts @param {Intl.DateTimeFormatOptions} format */
function timeline(tallies, starts, format) {
  const columns = starts.map((start) => ({ label: new Date(start).toLocaleString([], format), tallies: /** @type {Tally[]} */ ([]) }));
  for (const tally of tallies) columns[starts.findLastIndex((start) => start <= Date.parse(tally.hour))].tallies.push(tally);
  const most = 2 * Math.ceil(Math.max(...columns.map((column) => sum(column.tallies))) / 2);
  const every = Math.ceil(starts.length / 5);
  return html("div", "card timeline",
    html("div", "scale", ...[most, most / 2, 0].map((n) => html("span", "", n.toLocaleString()))),
    html("div", "plot", ...columns.map(({ label, tallies }, i) =>
      html("div", "", bar(tallies, most, label), i % every === 1 && html("span", "tick", label)))));
}

/** @param {string} title @param {Tally[]} tallies @param {(tally: Tally) => string[]} keys @param {(key: string) => Node} name */
function ranking(title, tallies, keys, name) {
  /** @type {Map<string, Tally[]>} */
  const groups = new Map();
  for (const tally of tallies) for (const key of keys(tally)) (groups.get(key) ?? groups.set(key, []).get(key))?.push(tally);
  const ranked = [...groups].sort(([, a], [, b]) => sum(b) - sum(a));
  const top = ranked.slice(0, 12);
  return html("div", "card ranking", html("h3", "", title),
    ...top.map(([key, group]) => html("div", "rank", name(key), html("b", "", sum(group).toLocaleString()), bar(group, sum(top[0][1]), "Calls"))),
    ranked.length > top.length && html("p", "muted", `and ${ranked.length - top.length} more`));
}

/** @param {Tally[]} all @param {number[]} starts @param {boolean} observed */
function charts(all, starts, observed) {
  const tallies = all.filter((tally) => tally.observed === observed);
  if (tallies.length === 0) {
    const others = all.length > 0 ? ` The other choice above has ${count(sum(all), "call")}.` : "";
    return [html("p", "empty", `Nothing ${observed ? "would have been" : "was"} stopped in this period.${others}`)];
  }
  return [
    html("div", "totals", ...verdicts.map((verdict) =>
      html("p", "card", html("b", "", sumOf(tallies, verdict).toLocaleString()), html("span", `fill ${verdict}`), observed ? `would ${verdict}` : `${verdict}ed`))),
    timeline(tallies, starts, starts[1] - starts[0] === hour ? { hour: "numeric" } : { month: "short", day: "numeric" }),
    ranking("By rule", tallies, (tally) => tally.rules, ruleName),
    ranking("By tool", tallies, (tally) => [tally.tool], code),
  ];
}

const choice = () => `${field("mode").value} ${field("range").value}`;

/** Draws the charts: anew when the choice changes, and at most every few seconds otherwise. */
export async function showTrends() {
  const [chosen, days] = [choice(), Number(field("range").value)];
  const key = `${chosen} ${Math.floor(Date.now() / 5000)}`;
  if (key === shown) return;
  const starts = periods(days);
  const tallies = /** @type {Tally[]} */ (await get(`tallies?hours=${days * 24 + 1}`));
  if (chosen !== choice()) return;
  shown = key;
  const inPeriod = tallies.filter((tally) => Date.parse(tally.hour) >= starts[0]);
  byId("charts").replaceChildren(...charts(inPeriod, starts, field("mode").value === "observed"));
}

byId("trends").oninput = () => showTrends().catch(complain);
