// A list of cards with buttons, in which a click cannot land on another card than
// the one it was meant for: cards keep their place and size, new ones join at the
// end, and buttons ignore clicks for a moment after they appear or move.

import { Refusal } from "./api.js";
import { byId, complain, html } from "./dom.js";
import { decide } from "./person.js";
import { mayApprove } from "./state.js";

/** How long buttons ignore clicks, and how long a list of settled cards stays, in milliseconds. */
const armDelay = 800;
const linger = 5000;

/** @typedef {{label: string, classes: string, path: string, scope?: string, outcome: string}} Choice */

/** @typedef {{id: number, hash: string}} Shown What a card shows. The server refuses a choice if the id now has another hash. */

/** A card on which one choice can be made. */
export class Card {
  settledAt = 0;
  #busy = false;
  #timer = 0;
  #outcome = html("p", "outcome");
  /** @type {HTMLButtonElement[]} */
  #approvals = [];

  /** @param {Shown} shown @param {Choice[]} choices @param {import("./dom.js").Child[]} content */
  constructor(shown, choices, ...content) {
    const buttons = choices.map((choice) => {
      const button = html("button", choice.classes, choice.label);
      button.onclick = () => this.#choose(shown, choice);
      if (choice.path === "approve") this.#approvals.push(button);
      return button;
    });
    this.#outcome.role = "status";
    this.#outcome.tabIndex = -1;
    this.element = html("article", "card", ...content, html("div", "choices", ...buttons, this.#outcome));
  }

  /** @param {Shown} shown @param {Choice} choice */
  async #choose(shown, { path, scope, outcome }) {
    if (this.#busy || this.settledAt || !this.element.classList.contains("armed")) return;
    this.#busy = true;
    try {
      if (await decide(path, { ...shown, scope })) {
        this.#show(outcome);
        this.#outcome.focus({ preventScroll: true });
      }
    } catch (error) {
      if (error instanceof Refusal && [404, 409].includes(error.status)) this.#show("Nothing changed: it is decided, expired or gone");
      complain(error);
    }
    this.#busy = false;
  }

  /** @param {string} outcome */
  #show(outcome) {
    this.settledAt = Date.now();
    this.#outcome.textContent = outcome;
    this.element.classList.add("settled");
  }

  /** Notes that the server no longer lists the card. @param {string} why */
  lapse(why) {
    if (!this.settledAt && !this.#busy) this.#show(why);
  }

  /** Turns approving off during a pause, when it would release nothing. @param {boolean} paused */
  setPaused(paused) {
    if (paused === this.element.classList.contains("paused")) return;
    this.element.classList.toggle("paused", paused);
    for (const button of this.#approvals) button.disabled = paused;
  }

  disarm() {
    this.element.classList.remove("armed");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.element.classList.add("armed"), armDelay);
  }
}

/** @template {{hash: string, app?: string}} T */
export class SteadyList {
  /** @type {Map<string, Card>} by hash, since another store gives the same numbers to other things */
  cards = new Map();

  /**
   * @param {string} name of the view
   * @param {{card: (item: T, mayDecide: boolean) => Card, lapsed: string, empty: string}} kind
   */
  constructor(name, kind) {
    this.kind = kind;
    this.list = byId(`${name}-list`);
    this.empty = byId(`${name}-empty`);
    // A banner, a new window size or a change of view moves every card.
    const moved = new ResizeObserver(() => this.cards.forEach((card) => card.disarm()));
    moved.observe(byId("top"));
    moved.observe(/** @type {Element} */ (byId(name).firstElementChild));
  }

  /** @param {T[]} items @param {import("./state.js").State} state */
  update(items, state) {
    if ([...this.cards.values()].every((card) => card.settledAt && Date.now() - card.settledAt > linger)) this.clear();
    const listed = new Set(items.map((item) => item.hash));
    for (const [hash, card] of this.cards) if (!listed.has(hash)) card.lapse(this.kind.lapsed);
    for (const item of items.filter((item) => !this.cards.has(item.hash))) {
      const card = this.kind.card(item, mayApprove(state, item.app));
      this.cards.set(item.hash, card);
      this.list.append(card.element);
      card.disarm();
    }
    this.empty.textContent = this.kind.empty;
    this.empty.hidden = this.cards.size > 0;
  }

  clear() {
    this.cards.clear();
    this.list.replaceChildren();
  }
}
