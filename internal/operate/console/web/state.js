// What the server tells the page every second.

/**
 * @typedef {{status: string, ran: boolean, by?: string, time?: string, seq?: number, release?: number}} Fate What became of a call.
 * @typedef {import("./api.js").Arg & {from?: string}} Arg
 * @typedef {Omit<import("./api.js").Entry, "args"> & {args?: Arg[], app?: string, caller_name?: string, fate?: Fate}} Entry
 * @typedef {Entry & {whole?: string, held: boolean, count: number, remember?: import("./api.js").Approval}} Waiting
 * @typedef {import("./api.js").Remembered & {app?: string}} Remembered
 * @typedef {{name: string, paused: boolean, approves: boolean}} App
 * @typedef {object} State
 * @property {number} head The last record that the person may see.
 * @property {boolean} paused Everything is paused.
 * @property {App[]} apps
 * @property {boolean} approves The person may change the whole fence.
 * @property {boolean} verifies The person may read the whole log.
 * @property {Waiting[]} queue One page of it.
 * @property {number} total
 * @property {{hash: string, held: boolean}[]} elsewhere Known calls that still wait, on another page.
 * @property {Remembered[]} remembered
 */

/** Says whether to offer buttons. The server checks each order again. @param {State} state @param {string} [app] */
export const mayApprove = (state, app) => state.apps.find(({ name }) => name === app)?.approves ?? state.approves;

/** @param {State} state @param {string} [app] */
export const isPaused = (state, app) => state.paused || state.apps.some(({ name, paused }) => name === app && paused);

/**
 * Offers the applications in a list, which is hidden if there are none.
 * @param {HTMLElement} element @param {App[]} apps @param {string} [chosen]
 */
export function offerApps(element, apps, chosen = "") {
  const select = /** @type {HTMLSelectElement} */ (element);
  const names = [...new Set(["", ...apps.map((app) => app.name), chosen])];
  if (names.join() !== [...select.options].map((option) => option.value).join() || select.length === 0) {
    select.replaceChildren(...names.map((name) => new Option(name || "All apps", name)));
  }
  if (select.value !== chosen) select.value = chosen;
  select.hidden = names.length === 1;
}
