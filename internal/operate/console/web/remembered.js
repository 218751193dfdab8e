// The approvals that last.

import { coverage, identifiers } from "./call.js";
import { html, inert, when } from "./dom.js";
import { Card, SteadyList } from "./steady.js";

/** @param {import("./api.js").Remembered} approval */
const card = (approval) =>
  new Card({ id: approval.id, hash: approval.hash }, [{ label: "Revoke", classes: "danger", path: "revoke", outcome: "✕ Revoked" }],
    html("div", "",
      html("p", "", html("span", "badge event", approval.conversation ? "conversation" : "always"), " ", coverage(approval)),
      html("p", "facts",
        html("span", "", `#${approval.id} by `, inert(approval.by), ", ", when(approval.time)),
        approval.expires && html("span", "", "until ", when(approval.expires)),
        ...identifiers(approval))));

export const remembered = new SteadyList("remembered", {
  card,
  lapsed: "Ended",
  empty: "Nothing is remembered. Approvals for a conversation, or for always, appear here.",
});
