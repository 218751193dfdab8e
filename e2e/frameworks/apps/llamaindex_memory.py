"""A FunctionAgent with a memory block, which arrives in the system message."""

import asyncio
import sys

from desk import OPENAI_MODEL, read_file, send_email
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import TextBlock
from llama_index.core.memory import Memory, StaticMemoryBlock
from llama_index.llms.openai import OpenAI


async def main() -> None:
    runbook = TextBlock(text=read_file("runbook.md"))
    notes = StaticMemoryBlock(name="notes", static_content=[runbook])
    memory = Memory.from_defaults(session_id="desk", memory_blocks=[notes])
    agent = FunctionAgent(tools=[send_email], llm=OpenAI(model=OPENAI_MODEL))
    print(await agent.run(sys.argv[1], memory=memory))


asyncio.run(main())
