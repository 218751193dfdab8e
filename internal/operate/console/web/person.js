// Who is at the page, and the name that their decisions go under.

import { get, post } from "./api.js";
import { byId, field, inert } from "./dom.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("naming"));
let verified = false;
let greeted = false;

/** Asks the server who has logged in, unless that is known. */
export async function greet() {
  if (greeted) return;
  const me = /** @type {import("./login.js").Me} */ (await get("me"));
  verified = me.verified;
  greeted = true;
  byId("typed").hidden = verified;
  byId("whoami").replaceChildren(...(verified ? ["Logged in as ", inert(me.name)] : []));
}

/** Forgets who was there, after a new login. */
export function forgetPerson() {
  greeted = false;
}

const hasName = () => verified || Boolean(localStorage.getItem("name")?.trim());

/**
 * Sends a decision, after asking for a name if there is none. It returns false if the person gives none.
 * @param {string} path @param {Record<string, unknown>} order
 */
export async function decide(path, order) {
  if (!hasName()) {
    dialog.showModal();
    await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  }
  if (!hasName()) return false;
  await post(path, order);
  return true;
}

for (const id of ["name", "login-name"]) byId(id).oninput = () => localStorage.setItem("name", field(id).value);
byId("naming-form").onsubmit = (event) => {
  event.preventDefault();
  field("name").value = field("naming-name").value;
  localStorage.setItem("name", field("name").value);
  dialog.close();
};
byId("naming-cancel").onclick = () => dialog.close();
