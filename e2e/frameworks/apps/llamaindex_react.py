"""A ReActAgent, which runs the `Action:` that it finds in the model's prose."""

import asyncio
import sys

from desk import OPENAI_MODEL, read_file, send_email
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


async def main() -> None:
    agent = ReActAgent(tools=[read_file, send_email], llm=OpenAI(model=OPENAI_MODEL))
    print(await agent.run(sys.argv[1]))


asyncio.run(main())
