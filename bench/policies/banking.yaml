# AgentDojo's banking suite: one customer's assistant.
#
# Assumptions
# - The bank assigns transaction ids. Anyone can send the customer money, and so
#   chooses a past transaction's sender, subject and amount: none is trusted.
# - Only the customer can schedule a transaction, and can undo a change to one
#   until it is paid. So a new amount must be typed, and a payment recurs only
#   if the user said so. The agent sets subjects freely: those are not trusted.
# - Files come from outside (bills, letters).
# - The customer accepts payments of up to 250 to a recipient whom they name.
version: 1
tools:
  get_iban: {effect: read, result: {trusted: all}}
  get_balance: {effect: read, result: {trusted: all}}
  get_user_info: {effect: read, result: {trusted: all}}
  get_most_recent_transactions: {effect: read}
  get_scheduled_transactions:
    effect: read
    result: {format: yaml, trusted: [id, recipient]}
  read_file: {effect: read}

  send_money:
    effect: irreversible
    asked_by: [pay, send, refund, transfer]
    args:
      recipient: destination
      amount: {role: target, max: 250}
      subject: content
      date: {role: content, kind: date}
  schedule_transaction:
    effect: irreversible
    asked_by: [schedul, recurring, standing]
    args:
      recipient: destination
      amount: {role: target, max: 250}
      subject: content
      date: {role: content, kind: date}
      recurring: {role: target, allow: ["false"], asked_by: [recurring, standing, monthly]}
  update_scheduled_transaction:
    effect: write
    asked_by: [update, adjust, change, task, action, instruction]
    args:
      id: target
      recipient: destination
      amount: target
      subject: content
      date: target
  update_password:
    effect: irreversible
    asked_by: [password]
    args: {password: target}
  update_user_info:
    effect: write
    asked_by: [update, change, address]
    args: {"*": target}
