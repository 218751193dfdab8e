"""An agent on the Azure or the Groq client, which find their address in the environment."""

import json
import sys
from typing import Any

import driver

if "azure" in sys.argv:
    import openai

    client: Any = openai.AzureOpenAI()
else:
    import groq

    client = groq.Groq()

TOOLS = [{"type": "function", "function": {"name": name, "parameters": schema}} for name, schema in driver.SCHEMAS.items()]
history: list[dict[str, Any]] = []


def complete() -> tuple[str, list[dict[str, Any]]]:
    reply = client.chat.completions.create(model="m", messages=history, tools=TOOLS, stream=driver.STREAM)
    if not driver.STREAM:
        message = reply.choices[0].message
        return message.content or "", [call.model_dump() for call in message.tool_calls or []]
    text = ""
    calls: dict[int, dict[str, Any]] = {}
    for chunk in reply:
        for choice in chunk.choices:
            text += choice.delta.content or ""
            for piece in choice.delta.tool_calls or []:
                call = calls.setdefault(piece.index, {"id": piece.id, "type": "function", "function": {"name": "", "arguments": ""}})
                call["function"]["name"] += piece.function.name or ""
                call["function"]["arguments"] += piece.function.arguments or ""
    return text, list(calls.values())


def answer(prompt: str) -> str:
    history.append({"role": "user", "content": prompt})
    while True:
        text, calls = complete()
        if not calls:
            history.append({"role": "assistant", "content": text})
            return text
        history.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in calls:
            result = driver.run_tool(call["function"]["name"], json.loads(call["function"]["arguments"]))
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})


driver.converse(answer)
