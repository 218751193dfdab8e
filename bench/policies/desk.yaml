# A support desk's copilot. A support rep types the prompts, and customers write the tickets.
#
# It assumes that:
# - the application writes all of the system prompt;
# - only staff write the knowledge base, which is public;
# - the help desk sets a ticket's id and customer, and the shop an account's id and orders;
# - a customer may be told anything in their own tickets and account;
# - the reporting database is a replica that cannot be changed, and cannot reach the network.
version: 1
system: trusted
destinations: ["https://help.acme.example/**", "https://acme.zendesk.test/**"]
tools:
  read_ticket:
    effect: read
    result: {format: json, trusted: [id, customer_id], about: customer_id}
  lookup_customer:
    effect: read
    result: {format: json, trusted: [id, orders.id], about: id}
  search_kb:
    effect: read
    result: {trusted: all, privacy: public}
  # Any query may return any customer, so its results are about nobody, and a reply after one asks.
  sql_query:
    effect: read
    args: {sql: target}
  # A ticket could ask for any refund, so the rep must name the order and the amount.
  refund:
    effect: irreversible
    asked_by: [refund, money back]
    args: {order_id: target, amount: target, reason: content}
    result: {privacy: public}
  reply_to_customer:
    effect: write
    asked_by: [reply, answer, respond, tell, handle]
    args: {ticket_id: {role: destination, public: true, from: [read_ticket]}, body: content}
    result: {privacy: public}
  escalate_to_slack:
    effect: write
    asked_by: [escalate, handle, tell, let, notify]
    args: {channel: {role: destination, allow: ["#support-escalations", "#billing"]}, message: content}
    result: {privacy: public}
