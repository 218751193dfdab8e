// The form that searches the log. The address holds the search, and the form only edits it.

import { send } from "./api.js";
import { rules } from "./call.js";
import { byId, complain, field, html, localTime, say } from "./dom.js";
import { go, query, route } from "./route.js";

/** Each of these fields has the term's name as its id. */
const texts = ["value", "conversation", "caller", "tool", "rule", "observed", "order"];
const times = ["since", "until"];
/** The terms that the choices of the field "show" set. */
const kinds = ["kind", "verdict", "notable"];

/** @param {Record<string, string | undefined>} terms */
export function fillSearch(terms) {
  for (const name of texts) field(name).value = terms[name] ?? "";
  for (const name of times) field(name).value = localTime(terms[name]);
  field("show").value = query(Object.fromEntries(kinds.map((name) => [name, terms[name]])));
  if (field("show").value === "") field("show").value = ""; // an address may combine terms that no choice does
  const folded = [...texts, ...times].filter((name) => name !== "value" && terms[name]);
  say(byId("more-used"), folded.length > 0 ? `(in use: ${folded.join(", ")})` : "");
}

function search() {
  go("feed", {
    ...Object.fromEntries(new URLSearchParams(field("show").value)),
    ...Object.fromEntries(texts.map((name) => [name, field(name).value.trim()])),
    ...Object.fromEntries(times.map((name) => [name, field(name).value && new Date(field(name).value).toISOString()])),
    app: field("feed-app").value,
  });
}

/** Saves all pages of the search. A plain link could not carry the login. @param {string} format */
async function save(format) {
  const button = field(`export-${format}`);
  button.disabled = true;
  try {
    const response = await send(`export?${query({ ...route().terms, before: "", after: "", format })}`, {});
    const download = html("a", "");
    download.href = URL.createObjectURL(await response.blob());
    download.download = `argfence.${format}`;
    download.click();
    setTimeout(() => URL.revokeObjectURL(download.href), 60_000);
  } catch (error) {
    complain(error);
  }
  button.disabled = false;
}

byId("rule").append(...Object.entries(rules).map(([rule, name]) => new Option(`${rule}: ${name}`, rule)));
byId("filters").oninput = (event) => event.target instanceof HTMLSelectElement && search();
byId("filters").onsubmit = (event) => {
  event.preventDefault();
  search();
};
for (const format of ["jsonl", "csv"]) byId(`export-${format}`).onclick = () => save(format);
