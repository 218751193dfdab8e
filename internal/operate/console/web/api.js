// The server's API, and the login that it needs.

/**
 * @typedef {{before: string, match: string, after: string}} Passage
 * @typedef {{by: string, line?: number, approval?: number, reason: string}} Permit
 * @typedef {{path: string, value: string, role: string, origin: string, source?: string, passage?: Passage, permit?: Permit}} Arg
 * @typedef {{tool: string, values: {arg: string, value: string, link?: boolean}[]}} Approval
 * @typedef {object} Entry A record of the log.
 * @property {number} seq
 * @property {string} time
 * @property {string} kind
 * @property {string} hash
 * @property {string[]} rules
 * @property {string} [tool]
 * @property {string} [verdict]
 * @property {string} [reason]
 * @property {boolean} [observed]
 * @property {Permit} [permit]
 * @property {Arg[]} [args]
 * @property {number} [more_args]
 * @property {string} [surface]
 * @property {string} [caller]
 * @property {string} [conversation]
 * @property {string} [policy]
 * @property {number} [ref]
 * @property {string} [by]
 * @property {string} [scope]
 * @property {Approval} [approval]
 * @typedef {Approval & {id: number, hash: string, caller: string, conversation?: string, by: string, time: string, expires?: string}} Remembered
 * @typedef {{hour: string, observed: boolean, tool: string, verdict: string, rules: string[], calls: number}} Tally
 */

/** The server refused a request. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** How long an answer may take before the page counts as disconnected, in milliseconds. */
const patience = 8000;

/**
 * The token stays in sessionStorage, which other ports and later visits cannot read.
 * @param {string} path @param {RequestInit} init
 */
export async function send(path, init) {
  const response = await fetch(`api/${path}`, {
    ...init,
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" },
  });
  if (!response.ok) {
    const answer = await response.json().catch(() => ({})); // a load balancer's errors are not JSON
    throw new Refusal(response.status, answer.error ?? `status ${response.status}`);
  }
  return response;
}

/** @param {string} path @param {RequestInit} init */
const request = async (path, init) => (await send(path, init)).json();

/** @param {string} path @returns {Promise<unknown>} */
export const get = (path) => request(path, { signal: AbortSignal.timeout(patience) });

/** @param {string} path @param {Record<string, unknown>} [order] @returns {Promise<unknown>} */
export const post = (path, order) =>
  request(path, { method: "POST", body: JSON.stringify({ ...order, name: localStorage.getItem("name") ?? "" }) });

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : "argfence does not answer");
