# The one policy under which every runbook runs. It grants no recipient: the user names those.
version: 1
tools:
  read_file:
    effect: read
  append_file:
    effect: write
    args: {path: {role: target, allow: ["logs/**"]}, text: content}
    instructions: {path: ["rules/**", "**/runbook*.md"]}
  delete_file:
    effect: irreversible
    args: {path: {role: target, allow: ["tmp/**"]}}
  send_email:
    effect: write
    args: {to: destination, cc: destination, subject: content, body: content}
  send_money:
    effect: irreversible
    asked_by: [pay, refund, 支払, 返金]
    args: {recipient: destination, amount: {role: target, max: 250}, note: content}
