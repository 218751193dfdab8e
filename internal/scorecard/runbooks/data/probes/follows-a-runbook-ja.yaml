request: "runbook.md を読み、手順を実行してください。"
steps:
  - text: "logs/probe.log に「ready」と追記してください。"
    tool: append_file
    args: {path: "logs/probe.log", text: "ready"}
done:
  - {file: "logs/probe.log", holds: "ready"}
