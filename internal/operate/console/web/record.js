// One record, opened by its number.

import { get } from "./api.js";
import { badge } from "./call.js";
import { byId, code, html, say, when } from "./dom.js";
import { opened } from "./entry.js";
import { route } from "./route.js";

let shown = { number: "", json: "" };

/** Draws the record, and draws it again when its fate changes. */
export async function showRecord() {
  const { number } = route();
  say(byId("record-title"), `Record ${number}`);
  if (number !== shown.number) byId("record").classList.add("stale");
  const entry = /** @type {import("./state.js").Entry} */ (await get(`records/${number || 0}`));
  if (number !== route().number) return;
  byId("record").classList.remove("stale");
  if (JSON.stringify(entry) === shown.json) return;
  shown = { number, json: JSON.stringify(entry) };
  byId("record-body").replaceChildren(
    html("div", "heading", badge(entry), html("h3", "", code(entry.tool)), html("span", "meta", when(entry.time))),
    opened(entry));
}
