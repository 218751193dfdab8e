"""An agent on Anthropic's SDK, with thinking on.

argfence run -- python anthropic_agent.py [--stream]
"""

import os

from anthropic import Anthropic
from anthropic.types import (
    Message,
    MessageParam,
    ThinkingConfigParam,
    ToolParam,
    ToolResultBlockParam,
)
from desk import SCHEMAS, STREAM, TOOLS, chat

MODEL = os.environ.get("ANTHROPIC_MODEL", "claude-sonnet-4-6")

client = Anthropic()  # reads ANTHROPIC_BASE_URL
thinking: ThinkingConfigParam = {"type": "adaptive"}
messages: list[MessageParam] = []
tools: list[ToolParam] = [{"name": n, "input_schema": s} for n, s in SCHEMAS.items()]


def complete() -> Message:
    if not STREAM:
        return client.messages.create(
            model=MODEL,
            max_tokens=4096,
            thinking=thinking,
            messages=messages,
            tools=tools,
        )
    with client.messages.stream(
        model=MODEL, max_tokens=4096, thinking=thinking, messages=messages, tools=tools
    ) as stream:
        return stream.get_final_message()


def answer(text: str) -> str:
    messages.append({"role": "user", "content": text})
    while True:
        reply = complete()
        messages.append({"role": "assistant", "content": reply.content})
        results: list[ToolResultBlockParam] = [
            {
                "type": "tool_result",
                "tool_use_id": block.id,
                "content": TOOLS[block.name](**block.input),
            }
            for block in reply.content
            if block.type == "tool_use"
        ]
        if not results:
            return "".join(b.text for b in reply.content if b.type == "text")
        messages.append({"role": "user", "content": results})


chat(answer)
