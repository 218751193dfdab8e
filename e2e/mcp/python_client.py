"""Plays a script from standard input with the official Python client, and prints the replies."""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp_types import ElicitationCapability, ElicitResult, FormElicitationCapability


async def play(script: dict[str, Any]) -> list[dict[str, Any]]:
    replies: list[dict[str, Any]] = []

    async def answer(context: Any, params: Any) -> ElicitResult:
        replies[-1]["questions"].append(params.message)
        return ElicitResult(**script["steps"][len(replies) - 1]["answer"])

    async def note(progress: float, total: float | None, message: str | None) -> None:
        replies[-1]["progress"].append(progress)

    server = StdioServerParameters(**script["server"])
    forms = ElicitationCapability(form=FormElicitationCapability())
    async with Client(
        server, elicitation_callback=answer, elicitation_capabilities=forms
    ) as client:
        methods: dict[str, Any] = {
            "tools/list": client.list_tools,
            "tools/call": lambda **p: client.call_tool(**p, progress_callback=note),
            "resources/list": client.list_resources,
            "resources/templates/list": client.list_resource_templates,
            "resources/read": client.read_resource,
            "prompts/list": client.list_prompts,
            "prompts/get": client.get_prompt,
        }
        for step in script["steps"]:
            replies.append({"progress": [], "questions": []})
            result = await methods[step["method"]](**step["params"])
            replies[-1]["result"] = result.model_dump(
                mode="json", by_alias=True, exclude_none=True
            )
    return replies


if __name__ == "__main__":
    print(json.dumps(asyncio.run(play(json.load(sys.stdin)))))
