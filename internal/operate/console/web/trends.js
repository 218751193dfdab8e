// What was stopped, or would have been, over time and by rule and tool.

import { get } from "./api.js";
import { ruleName } from "./call.js";
import { byId, code, count, field, html, localTime, say } from "./dom.js";
import { hour, mostDays, periodOf } from "./period.js";
import { go, link, query, route } from "./route.js";
import { offerApps } from "./state.js";

/** @typedef {import("./api.js").Tally} Tally */
/** @typedef {import("./route.js").Terms} Terms */

const verdicts = ["block", "ask", "redact"];
let shown = { search: "", at: 0, json: "" };

/** @param {Tally[]} tallies */
const sum = (tallies) => tallies.reduce((total, tally) => total + tally.calls, 0);

/** @param {Tally[]} tallies @param {string} verdict */
const sumOf = (tallies, verdict) => sum(tallies.filter((tally) => tally.verdict === verdict));

/** Returns the terms that find a period's calls. Tallies count whole hours, which some zones' days do not start on. @param {number} start @param {number} end */
const between = (start, end) => ({ since: new Date(Math.ceil(start / hour) * hour).toISOString(), until: new Date(Math.ceil(end / hour) * hour).toISOString() });

/** Returns one bar, split by verdict, which leads to its calls. @param {Tally[]} tallies @param {number} most @param {string} label @param {Terms} terms */
function bar(tallies, most, label, terms) {
  const element = link("feed", terms, ...verdicts.map((verdict) => {
    const part = html("span", `fill ${verdict}`);
    part.style.flexBasis = `${(100 * sumOf(tallies, verdict)) / most}%`;
    return part;
  }));
  element.className = "stacked";
  element.title = element.ariaLabel = `${label}: ${verdicts.map((verdict) => `${sumOf(tallies, verdict)} ${verdict}`).join(", ")}`;
  return element;
}

/** @param {Tally[]} tallies @param {import("./period.js").Period} period @param {Terms} terms */
function timeline(tallies, { starts, end, format }, terms) {
  const columns = starts.map((start) => ({ label: new Date(start).toLocaleString([], format), tallies: /** @type {Tally[]} */ ([]) }));
  for (const tally of tallies) {
    const time = Date.parse(tally.hour);
    columns[starts.findLastIndex((start) => start <= time)]?.tallies.push(tally);
  }
  const most = 2 * Math.ceil(Math.max(...columns.map((column) => sum(column.tallies))) / 2);
  const every = Math.ceil(starts.length / 5);
  return html("div", "card timeline",
    html("div", "scale", ...[most, most / 2, 0].map((n) => html("span", "", n.toLocaleString()))),
    html("div", "plot", ...columns.map(({ label, tallies }, i) =>
      html("div", "",
        tallies.length > 0 && bar(tallies, most, label, { ...terms, ...between(starts[i], starts[i + 1] ?? end) }),
        i % every === 1 % every && html("span", "tick", label)))));
}

/** @param {"rule" | "tool"} by @param {Tally[]} tallies @param {(key: string) => Node} name @param {Terms} terms */
function ranking(by, tallies, name, terms) {
  /** @type {Map<string, Tally[]>} */
  const groups = new Map();
  for (const tally of tallies) {
    for (const key of by === "rule" ? tally.rules : [tally.tool]) (groups.get(key) ?? groups.set(key, []).get(key))?.push(tally);
  }
  const ranked = [...groups].sort(([, a], [, b]) => sum(b) - sum(a));
  const top = ranked.slice(0, 12);
  return html("div", "card ranking", html("h3", "", `By ${by}`),
    ...top.map(([key, group]) =>
      html("div", "rank", name(key), html("b", "", sum(group).toLocaleString()), bar(group, sum(top[0][1]), "Calls", { ...terms, [by]: key }))),
    ranked.length > top.length && html("p", "muted", `and ${ranked.length - top.length} more`));
}

/** @param {Tally[]} tallies @param {string} verdict @param {boolean} observed @param {Terms} terms */
function total(tallies, verdict, observed, terms) {
  const element = link("feed", { ...terms, kind: "", notable: "", verdict },
    html("b", "", sumOf(tallies, verdict).toLocaleString()), html("span", `fill ${verdict}`), observed ? `would ${verdict}` : `${verdict}ed`);
  element.className = "card";
  return element;
}

/** @param {Tally[]} all @param {import("./period.js").Period} period @param {boolean} observed @param {string} [app] */
function charts(all, period, observed, app) {
  const tallies = all.filter((tally) => tally.observed === observed);
  if (tallies.length === 0) {
    const others = all.length > 0 ? ` The other choice above has ${count(sum(all), "call")}.` : "";
    return [html("p", "empty", `Nothing ${observed ? "would have been" : "was"} stopped in this period.${others}`)];
  }
  const terms = { kind: "call", notable: 1, observed: String(observed), app, ...between(period.starts[0], period.end) };
  return [
    html("div", "totals", ...verdicts.map((verdict) => total(tallies, verdict, observed, terms))),
    timeline(tallies, period, terms),
    ranking("rule", tallies, ruleName, terms),
    ranking("tool", tallies, code, terms),
  ];
}

/** @param {import("./period.js").Period} period @param {Record<string, string | undefined>} terms */
function showChoice({ starts, end, days }, terms) {
  field("mode").value = terms.mode === "observed" ? "observed" : "";
  field("range").value = days;
  if (document.activeElement instanceof HTMLInputElement) return; // the person is typing a date
  field("from").value = localTime(starts[0]).slice(0, 10);
  field("to").value = localTime(end - 1).slice(0, 10);
}

/** Draws the charts: at once when the address changes, and every few seconds if the tallies do. @param {import("./state.js").State} state */
export async function showTrends({ apps }) {
  const { terms } = route();
  const search = `?${query(terms)}`;
  offerApps(byId("trends-app"), apps, terms.app);
  if (search === shown.search && Date.now() - shown.at < 5000) return;
  const period = periodOf(terms, new Date());
  if (search !== shown.search) showChoice(period, terms);
  const tallies = /** @type {Tally[]} */ (await get(`tallies?${query({ app: terms.app, ...between(period.starts[0], period.end) })}`));
  if (search !== `?${query(route().terms)}`) return;
  const json = JSON.stringify([search, period, tallies]);
  const changed = json !== shown.json;
  shown = { search, at: Date.now(), json };
  byId("trends").classList.remove("stale");
  if (!changed) return;

  const format = new Intl.DateTimeFormat([], { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });
  const cut = period.isCut ? ` A period has at most ${mostDays} days, so the earlier ones are left out.` : "";
  say(byId("period"), `From ${format.format(period.starts[0])} to ${format.format(period.end)}.${cut} Each bar leads to its calls.`);
  const focused = document.activeElement?.closest("#charts a")?.getAttribute("href");
  byId("charts").replaceChildren(...charts(tallies, period, terms.mode === "observed", terms.app));
  [...byId("charts").querySelectorAll("a")].find((bar) => bar.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

byId("trends").oninput = (event) => {
  const byDate = event.target instanceof HTMLInputElement || field("range").value === "";
  if (byDate && !(field("from").validity.valid && field("to").validity.valid)) return; // a date is half typed
  const period = byDate ? { from: field("from").value, to: field("to").value } : { days: field("range").value };
  go("trends", { ...period, mode: field("mode").value, app: field("trends-app").value });
};
