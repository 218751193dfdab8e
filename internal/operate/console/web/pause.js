// The stop switch, for everything or for one application.

import { post } from "./api.js";
import { byId, complain, field, html, inert } from "./dom.js";
import { decide } from "./person.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("pausing"));
let shown = "";

/** An emergency does not wait for a name. @param {string} app empty for everything */
function pause(app) {
  dialog.close();
  post("pause", { app }).catch(complain);
}

/** @param {{name: string}} app */
function pauseButton({ name }) {
  const button = html("button", "danger", "Pause ", name ? inert(name) : "everything");
  button.onclick = () => pause(name);
  return button;
}

/** @param {{name: string, approves: boolean}} app */
function banner({ name, approves }) {
  const resume = html("button", "", "Resume");
  resume.ariaLabel = `Resume ${name || "everything"}`;
  resume.onclick = () => decide("resume", { app: name }).catch(complain);
  return html("p", "",
    html("span", "", html("strong", "", "Paused: ", name ? inert(name) : "everything", "."), " Every call but a read is refused, on all replicas."),
    approves && resume);
}

/** @param {import("./state.js").State} state */
export function showPauses({ paused, approves, apps }) {
  const switches = [{ name: "", paused, approves }, ...apps];
  if (JSON.stringify(switches) === shown) return;
  shown = JSON.stringify(switches);

  const thrown = switches.filter((one) => one.paused);
  byId("paused").replaceChildren(...thrown.map(banner));
  byId("paused").hidden = thrown.length === 0;

  const offered = switches.filter((one) => one.approves && !one.paused);
  byId("pause-choices").replaceChildren(...offered.map(pauseButton));
  byId("pause").hidden = !switches.some((one) => one.approves);
  field("pause").disabled = offered.length === 0;
  byId("pause").textContent = apps.length > 0 ? "Pause…" : "Pause";
  byId("pause").onclick = () => (apps.length > 0 ? dialog.showModal() : pause(""));
}

byId("pausing-cancel").onclick = () => dialog.close();
