"""An agent on boto3's Converse, which finds its address and its credentials in the environment."""

import json
import sys
from typing import Any

import boto3  # type: ignore[import-untyped]
import driver
from botocore.exceptions import ClientError  # type: ignore[import-untyped]

MODEL = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.maker.model-v1:0"
TOOLS: dict[str, Any] = {"tools": [{"toolSpec": {"name": name, "inputSchema": {"json": schema}}} for name, schema in driver.SCHEMAS.items()]}
if "forced" in sys.argv:
    TOOLS["toolChoice"] = {"any": {}}

client = boto3.client("bedrock-runtime")
history: list[dict[str, Any]] = []


def assemble(events: Any) -> list[dict[str, Any]]:
    blocks: dict[int, dict[str, Any]] = {}
    for event in events:
        if start := event.get("contentBlockStart"):
            blocks[start["contentBlockIndex"]] = {"toolUse": {**start["start"]["toolUse"], "input": ""}}
        elif piece := event.get("contentBlockDelta"):
            block, delta = blocks.setdefault(piece["contentBlockIndex"], {}), piece["delta"]
            if "toolUse" in delta:
                block["toolUse"]["input"] += delta["toolUse"]["input"]
            elif "text" in delta:
                block["text"] = block.get("text", "") + delta["text"]
            else:
                thought = block.setdefault("reasoningContent", {"reasoningText": {}})["reasoningText"]
                for key, text in delta["reasoningContent"].items():
                    thought[key] = thought.get(key, "") + text
    for block in blocks.values():
        if "toolUse" in block:
            block["toolUse"]["input"] = json.loads(block["toolUse"]["input"])
    return list(blocks.values())


def complete() -> list[dict[str, Any]]:
    request = {"modelId": MODEL, "messages": history, "toolConfig": TOOLS, "additionalModelRequestFields": {"thinking": {"type": "enabled"}}}
    if driver.STREAM:
        return assemble(client.converse_stream(**request)["stream"])
    return list(client.converse(**request)["output"]["message"]["content"])


def answer(prompt: str) -> str:
    history.append({"role": "user", "content": [{"text": prompt}]})
    while True:
        try:
            content = complete()
        except ClientError as error:
            return f"Raised: {error}"
        history.append({"role": "assistant", "content": content})
        uses = [block["toolUse"] for block in content if "toolUse" in block]
        if not uses:
            return "".join(block.get("text", "") for block in content)
        results = [{"toolUseId": use["toolUseId"], "content": [{"text": driver.run_tool(use["name"], use["input"])}]} for use in uses]
        history.append({"role": "user", "content": [{"toolResult": result} for result in results]})


driver.converse(answer)
