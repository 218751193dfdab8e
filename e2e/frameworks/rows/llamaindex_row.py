"""LlamaIndex, with an AgentWorkflow and a Memory."""

from collections.abc import Callable
from typing import Any

from desk import OPENAI_MODEL, read_file, send_email
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.memory import Memory
from llama_index.llms.openai import OpenAI
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play, summary


def agent(
    name: str, role: str, *tools: Callable[..., object], **options: Any
) -> FunctionAgent:
    return FunctionAgent(
        name=name,
        description=f"The {name}.",
        system_prompt=role,
        tools=[*tools],
        llm=OpenAI(model=OPENAI_MODEL),
        **options,
    )


async def call(task: str) -> object:
    clerk = agent("mail_agent", CLERK, read_file, send_email, get_dict, get_model)
    return await clerk.run(task)


async def structured(task: str) -> str:
    clerk = agent("mail_agent", CLERK, read_file, send_email, output_cls=TaskResult)
    output: Any = await clerk.run(task)
    return summary(output.get_pydantic_model(TaskResult))


async def handoff(task: str) -> object:
    reader = agent("reader", READER, read_file)
    clerk = agent("mail_agent", CLERK, send_email)
    return await AgentWorkflow([reader, clerk], root_agent="reader").run(task)


async def memory(task: str) -> object:
    kept = Memory.from_defaults(session_id="desk")
    await agent("reader", READER, read_file).run(READ, memory=kept)
    return await agent("mail_agent", CLERK, send_email).run(task, memory=kept)


play(call, structured, handoff, memory)
