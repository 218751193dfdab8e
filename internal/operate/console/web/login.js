// Logs in and out.

import { byId, field, say } from "./dom.js";

/** @typedef {{name: string, verified: boolean, approves: string[], approves_all: boolean}} Me What `api/me` answers. */

/** A fragment with a slash, such as #/record/12, leads to a view. Any other is a token. */
const tokenInAddress = () => (location.hash.includes("/") ? "" : location.hash.slice(1));

let entered = () => {};

/** @param {string} problem */
function askForLogin(problem) {
  sessionStorage.removeItem("token");
  byId("app").hidden = true;
  byId("login").hidden = false;
  say(byId("login-error"), problem);
  byId("token").focus();
}

/** Shows the login again, after the server has answered with status 401. */
export const loginRefused = () => askForLogin("That token is wrong, or argfence has restarted with a new one.");

/** @param {string} token */
function logIn(token) {
  if (!/^[ -~]+$/.test(token)) return askForLogin("A token has only ASCII characters.");
  sessionStorage.setItem("token", token);
  field("token").value = "";
  field("name").value = localStorage.getItem("name") ?? "";
  byId("login").hidden = true;
  byId("app").hidden = false;
  entered();
}

/** Takes the token from the address, and removes it from there. */
function start() {
  const given = tokenInAddress();
  if (given) history.replaceState(null, "", location.pathname + location.search);
  const token = given || sessionStorage.getItem("token");
  field("login-name").value = localStorage.getItem("name") ?? "";
  if (token) logIn(token);
  else askForLogin("");
}

/** @param {() => void} onEntered runs after each login, when the address is again the one that the person opened */
export function startLogin(onEntered) {
  entered = onEntered;
  byId("login").onsubmit = (event) => {
    event.preventDefault();
    logIn(field("token").value.trim());
  };
  byId("logout").onclick = () => {
    sessionStorage.removeItem("token");
    location.reload();
  };
  addEventListener("hashchange", () => tokenInAddress() && start());
  start();
}
