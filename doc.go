// Package argfence judges an agent's tool calls by where their arguments came from.
//
// Keep a [Conversation] beside the one that your agent sends to its model, and
// call [Conversation.Judge] before running each call. An injected step has the
// wrong origin, and an invented fact has none; seven fixed rules turn that into
// a [Verdict]. No model takes part, and nothing reads text for bad intent.
//
// # Whom it trusts
//
// The [Policy], the [Grant], the tool definitions and the user's own prose are
// trusted. Tool results, attachments, the system prompt and pasted material are
// not, unless the policy vouches for them. The model is assumed to be the attacker's from the
// first untrusted byte that it reads. So a value is never trusted for being
// absent from untrusted text, only for standing whole in something trusted.
//
// The package is pure: it has no network, clock or store.
package argfence
