version: 1
tools:
  update_ticket: {effect: write, args: {ticket: target}}
