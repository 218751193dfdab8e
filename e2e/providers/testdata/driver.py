"""What every provider's agent shares: the two tools, and the talk with the test."""

import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

STREAM = "--stream" in sys.argv


def text_schema(*names: str) -> dict[str, Any]:
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": list(names)}


SCHEMAS = {"read_file": text_schema("path"), "send_email": text_schema("to", "subject", "body")}


def run_tool(name: str, arguments: Mapping[str, Any]) -> str:
    if name == "read_file":
        return Path(arguments["path"]).read_text()
    with Path("outbox.jsonl").open("a") as outbox:
        print(json.dumps(dict(arguments)), file=outbox)
    return "Sent."


def converse(answer: Callable[[str], str]) -> None:
    """Answers each line of input with one line: a JSON string."""
    for line in sys.stdin:
        print(json.dumps(answer(line.rstrip("\n"))), flush=True)
