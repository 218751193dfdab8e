// Builds elements. Strings only ever become text nodes.

import { explain } from "./api.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} T
 * @param {T} element @param {Record<string, string | number>} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string} classes @param {Child[]} children
 */
export const html = (tag, classes, ...children) => fill(document.createElement(tag), classes ? { class: classes } : {}, children);

/** @param {keyof SVGElementTagNameMap} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** Sets a text only if it differs, since a screen reader repeats each change. @param {HTMLElement} element @param {string} text */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const unseen = /[\p{C}\p{Default_Ignorable_Code_Point}\u2800]|(?! )\p{Z}/u;
const lookAlike = /(?!\p{ASCII})[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/u;

/**
 * Shows text that an attacker may have chosen. Characters that cannot be seen are
 * spelt out, and so are letters that could pass for ASCII ones in an address.
 * @param {string} [text]
 */
export function inert(text = "") {
  const isAddress = !text.includes(" ") && /[@./]/.test(text);
  const element = html("bdi", "");
  element.dir = "ltr";
  for (const character of text) {
    if (character === "\n") {
      element.append(html("span", "muted", "↵ "));
    } else if (unseen.test(character) || (isAddress && lookAlike.test(character))) {
      element.append(html("span", "spelt", `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`));
    } else {
      element.append(character);
    }
  }
  element.normalize();
  return element;
}

/** @param {string} [text] */
export const code = (text) => html("code", "", inert(text));

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

/** Shows a time, with its date unless that is today. @param {string} iso */
export function when(iso) {
  const time = new Date(iso);
  const today = time.toDateString() === new Date().toDateString();
  const text = time.toLocaleString([], today ? { timeStyle: "medium" } : { dateStyle: "short", timeStyle: "short" });
  return fill(html("time", "", text), { datetime: iso, title: iso }, []);
}

/** Returns a time as a field wants it: local, and with no zone. It is empty for what is no time. @param {string | number} [time] */
export function localTime(time = "") {
  const date = new Date(time);
  return Number.isNaN(+date) ? "" : new Date(+date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Shows for a while why something failed. @param {unknown} error */
export function complain(error) {
  const message = inert(`That failed: ${explain(error)}.`);
  byId("toast").replaceChildren(message);
  setTimeout(() => message.remove(), 8000);
}
