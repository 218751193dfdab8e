// The address, which says what the page shows: #/VIEW, #/VIEW?SEARCH or #/record/NUMBER.
// It is a fragment, so that it reaches no server's log.

import { html } from "./dom.js";

/** @typedef {Record<string, string | number | undefined>} Terms */

const pattern = /^#\/(queue|feed|record|trends|remembered)(?:\/(\d+))?(?:\?(.*))?$/;

/** Reads the address. One that names no view leads to the queue. */
export function route() {
  const [, view = "queue", number = "", search = ""] = pattern.exec(location.hash) ?? [];
  return { view, number, terms: /** @type {Record<string, string | undefined>} */ (Object.fromEntries(new URLSearchParams(search))) };
}

/** Encodes the terms that are not empty. @param {Terms} terms */
export const query = (terms) => String(new URLSearchParams(Object.entries(terms).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))));

/** @param {string} view @param {Terms} terms */
const address = (view, terms) => [`#/${view}`, query(terms)].filter(Boolean).join("?");

/** @param {string} view @param {Terms} terms */
export function go(view, terms) {
  location.hash = address(view, terms);
}

/**
 * Makes a link to a view. Every link is made here, so no text can lead out of the console.
 * @param {string} view @param {Terms} terms @param {import("./dom.js").Child[]} children
 */
export function link(view, terms, ...children) {
  const element = html("a", "", ...children);
  element.href = address(view, terms);
  return element;
}

/** @param {number} seq */
export const recordLink = (seq) => link(`record/${seq}`, {}, `#${seq}`);
