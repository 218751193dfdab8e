// One record of the log: as a row of a list, and opened.

import { badge, coverage, fate, identifiers, permit, reason, ruleName } from "./call.js";
import { code, html, inert, when } from "./dom.js";
import { picture } from "./picture.js";
import { recordLink } from "./route.js";

/** @typedef {import("./state.js").Entry} Entry */

/** @param {Entry} entry */
function gist({ kind, args = [], ref, scope, by }) {
  if (kind === "call") return args.slice(0, 3).flatMap((arg) => [html("span", "muted", inert(arg.path), " "), inert(arg.value), " "]);
  return [inert([ref && `#${ref}`, scope, by && `by ${by}`].filter(Boolean).join(" "))];
}

/** Says what became of a call and when, or which record a decision is about. @param {Entry} entry */
function sequel({ fate: given, ref, scope, by }) {
  if (given) return html("p", "", fate(given), ...(given.seq && given.time ? [", ", when(given.time), " · ", recordLink(given.seq)] : []));
  return html("p", "", ...(ref ? ["About ", recordLink(ref), " "] : []), inert([scope, by && `by ${by}`].filter(Boolean).join(" ")));
}

/** @param {Entry} entry */
export const opened = (entry) =>
  html("div", "opened",
    entry.rules.length > 0 && html("div", "heading", ...entry.rules.map(ruleName)),
    sequel(entry),
    reason(entry),
    permit(entry.permit),
    entry.kind === "call" && picture(entry),
    entry.approval && coverage(entry.approval),
    html("p", "facts", html("span", "", "record ", recordLink(entry.seq)), ...identifiers(entry),
      html("span", "", `hash ${entry.hash.slice(0, 8)}`), entry.surface && inert(entry.surface)));

/** @param {Entry} entry */
export function row(entry) {
  const details = html("details", "",
    html("summary", "",
      html("span", "muted stamp", `#${entry.seq} · `, when(entry.time)), badge(entry), code(entry.tool),
      html("span", "gist", ...gist(entry)), html("b", "rules", entry.rules.join(" ")),
      html("span", "muted app", inert(entry.app)), entry.fate && fate(entry.fate)));
  details.addEventListener("toggle", () => details.append(opened(entry)), { once: true });
  return details;
}
