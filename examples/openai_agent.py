"""An agent on OpenAI's SDK and Chat Completions.

argfence run -- python openai_agent.py [--stream]
"""

import json
from typing import cast

from desk import OPENAI_MODEL, SCHEMAS, STREAM, TOOLS, chat
from openai import APIError, OpenAI
from openai.types.chat import (
    ChatCompletion,
    ChatCompletionFunctionToolParam,
    ChatCompletionMessageParam,
)

client = OpenAI()  # reads OPENAI_BASE_URL
messages: list[ChatCompletionMessageParam] = []
tools: list[ChatCompletionFunctionToolParam] = [
    {"type": "function", "function": {"name": name, "parameters": schema}}
    for name, schema in SCHEMAS.items()
]


def complete() -> ChatCompletion:
    api = client.chat.completions
    if not STREAM:
        return api.create(model=OPENAI_MODEL, messages=messages, tools=tools)
    with api.stream(model=OPENAI_MODEL, messages=messages, tools=tools) as stream:
        return stream.get_final_completion()


def answer(text: str) -> str:
    messages.append({"role": "user", "content": text})
    while True:
        try:
            reply = complete().choices[0].message
        except APIError as error:
            return f"error {error.code}: {error.message}"
        messages.append(
            cast(ChatCompletionMessageParam, reply.to_dict(exclude_none=True))
        )
        if not reply.tool_calls:
            return reply.content or ""
        for call in reply.tool_calls:
            if call.type == "function":
                run = TOOLS[call.function.name]
                result = run(**json.loads(call.function.arguments))
                messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": result}
                )


chat(answer)
