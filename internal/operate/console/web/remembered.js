// The approvals that last.

import { coverage, identifiers } from "./call.js";
import { html, inert, when } from "./dom.js";
import { recordLink } from "./route.js";
import { Card, SteadyList } from "./steady.js";

const revoke = { label: "Revoke", classes: "danger", path: "revoke", outcome: "✕ Revoked" };

/** @param {import("./state.js").Remembered} approval @param {boolean} mayDecide */
const card = (approval, mayDecide) =>
  new Card({ id: approval.id, hash: approval.hash }, mayDecide ? [revoke] : [],
    html("div", "",
      html("p", "", html("span", "badge event", approval.conversation ? "conversation" : "always"), " ", coverage(approval)),
      html("p", "facts",
        html("span", "", recordLink(approval.id), " by ", inert(approval.by), ", ", when(approval.time)),
        approval.expires && html("span", "", "until ", when(approval.expires)),
        ...identifiers(approval))));

const list = new SteadyList("remembered", {
  card,
  lapsed: "Ended",
  empty: "Nothing is remembered. Approvals for a conversation, or for always, appear here.",
});

/** @param {import("./state.js").State} state */
export const showRemembered = (state) => list.update(state.remembered, state);
