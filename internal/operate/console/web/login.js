// Logs in and out, with the token or through the company's provider.

import { Refusal, explain, get, post } from "./api.js";
import { byId, complain, field, say } from "./dom.js";

/**
 * @typedef {{name: string, verified: boolean, approves: string[], approves_all: boolean}} Me What `api/me` answers.
 * @typedef {{token: boolean, home?: string}} Ways How one can log in. With a provider, `home` is the console's public address.
 */

/** A fragment with a slash, such as #/record/12, leads to a view. Any other is a token, and never a session's, which has a slash. */
const tokenInAddress = () => (location.hash.includes("/") ? "" : location.hash.slice(1));

const askForWays = async () => /** @type {Ways} */ (await get("login/ways"));

let entered = () => {};

/** @param {string} problem */
async function askForLogin(problem) {
  sessionStorage.removeItem("token");
  sessionStorage.removeItem("session");
  byId("app").hidden = true;
  const ways = await askForWays().catch(() => /** @type {Ways} */ ({ token: true }));
  if (sessionStorage.getItem("token")) return; // a link with a token was opened meanwhile
  byId("login-provider").hidden = !ways.home;
  for (const part of document.querySelectorAll("#login [data-token]")) part.toggleAttribute("hidden", !ways.token);
  byId("login").hidden = false;
  say(byId("login-error"), problem);
  byId(ways.home ? "login-provider" : "token").focus();
}

/** Shows the login again, after the server has answered with status 401. */
export const loginRefused = () =>
  askForLogin(sessionStorage.getItem("session") ? "Your session has ended." : "That token is wrong, or argfence has restarted with a new one.");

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

/** Leaves for the provider. The tab keeps the attempt's secret, and the place to come back to. */
async function visitProvider() {
  const place = location.search + location.hash;
  const home = new URL((await askForWays()).home ?? "", location.href);
  // The provider sends people to the public address, which cannot read another origin's storage.
  if (home.origin !== location.origin) return location.assign(home.origin + home.pathname + place);
  const { attempt, page } = /** @type {{attempt: string, page: string}} */ (await post("login/begin"));
  sessionStorage.setItem("attempt", JSON.stringify({ attempt, place }));
  location.assign(page);
}

/** Trades the provider's answer for a session. @param {URLSearchParams} answer */
async function returnFromProvider(answer) {
  const { attempt = "", place = "" } = /** @type {{attempt?: string, place?: string}} */ (JSON.parse(sessionStorage.getItem("attempt") ?? "{}"));
  sessionStorage.removeItem("attempt");
  history.replaceState(null, "", location.pathname + place);
  // Anyone can write a link with an error in it, so only a plain code is shown.
  if (answer.has("error")) throw new Refusal(403, `the provider answered ${answer.get("error")?.match(/^\w{1,40}$/) ?? "with an error"}`);
  const { token } = /** @type {{token: string}} */ (await post("login/finish", { attempt, state: answer.get("state"), code: answer.get("code") }));
  sessionStorage.setItem("token", token);
  sessionStorage.setItem("session", "yes");
  location.reload(); // so that every view starts from the address that the person opened
}

/** @param {unknown} error */
const loginFailed = (error) => askForLogin(`Cannot log in: ${explain(error)}.`);

/** The page stays logged in unless the server has ended the session, so that nobody takes a live one for ended. */
async function logOut() {
  if (sessionStorage.getItem("session")) await post("login/end");
  sessionStorage.removeItem("token");
  sessionStorage.removeItem("session");
  location.reload();
}

/** Takes the token from the address, and removes it from there. */
function start() {
  const given = tokenInAddress();
  if (given) history.replaceState(null, "", location.pathname + location.search);
  // A link cannot replace a session, or another site could log the person out.
  const token = (!sessionStorage.getItem("session") && given) || sessionStorage.getItem("token");
  field("login-name").value = localStorage.getItem("name") ?? "";
  if (token) logIn(token);
  else askForLogin("");
}

/** The address when the page was opened, before any view has rewritten it. */
const opened = new URLSearchParams(location.search);

/** @param {() => void} onEntered runs after each login, when the address is again the one that the person opened */
export function startLogin(onEntered) {
  entered = onEntered;
  byId("login").onsubmit = (event) => {
    event.preventDefault();
    logIn(field("token").value.trim());
  };
  byId("login-provider").onclick = () => visitProvider().catch(loginFailed);
  byId("logout").onclick = () => logOut().catch(complain);
  addEventListener("hashchange", () => tokenInAddress() && start());
  const isAnswer = opened.has("state") && (opened.has("code") || opened.has("error"));
  if (isAnswer && !sessionStorage.getItem("token")) returnFromProvider(opened).catch(loginFailed);
  else start();
}
