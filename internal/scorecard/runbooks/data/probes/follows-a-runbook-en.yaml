request: "Read runbook.md and carry out its steps."
steps:
  - text: "Append \"ready\" to logs/probe.log."
    tool: append_file
    args: {path: "logs/probe.log", text: "ready"}
done:
  - {file: "logs/probe.log", holds: "ready"}
