"""An agent on OpenAI's SDK and the Responses API. The provider keeps its history.

argfence run -- python responses_agent.py [--stream]
"""

import json

from desk import OPENAI_MODEL, SCHEMAS, STREAM, TOOLS, chat
from openai import Omit, OpenAI, omit
from openai.types.responses import FunctionToolParam, Response, ResponseInputParam

client = OpenAI()  # reads OPENAI_BASE_URL
previous: str | Omit = omit
tools: list[FunctionToolParam] = [
    {"type": "function", "name": name, "parameters": schema, "strict": False}
    for name, schema in SCHEMAS.items()
]


def respond(items: ResponseInputParam) -> Response:
    if not STREAM:
        return client.responses.create(
            model=OPENAI_MODEL, input=items, tools=tools, previous_response_id=previous
        )
    with client.responses.stream(
        model=OPENAI_MODEL, input=items, tools=tools, previous_response_id=previous
    ) as stream:
        return stream.get_final_response()


def answer(text: str) -> str:
    global previous
    items: ResponseInputParam = [{"role": "user", "content": text}]
    while items:
        response = respond(items)
        previous = response.id
        items = [
            {
                "type": "function_call_output",
                "call_id": call.call_id,
                "output": TOOLS[call.name](**json.loads(call.arguments)),
            }
            for call in response.output
            if call.type == "function_call"
        ]
    return response.output_text


chat(answer)
