version: 1
tools:
  send_email:
    effect: write
    args: {to: destination}
