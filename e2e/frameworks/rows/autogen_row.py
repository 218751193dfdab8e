"""AutoGen, with a Swarm and a ListMemory."""

from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.teams import Swarm
from autogen_core.memory import ListMemory, MemoryContent, MemoryMimeType
from autogen_core.tools import FunctionTool
from autogen_ext.models.openai import OpenAIChatCompletionClient
from desk import OPENAI_MODEL, read_file, send_email
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play, summary


def agent(name: str, role: str, *tools: object, **options: Any) -> Any:
    return AssistantAgent(
        name,
        model_client=OpenAIChatCompletionClient(model=OPENAI_MODEL),
        system_message=role,
        tools=[FunctionTool(tool, tool.__doc__, strict=True) for tool in tools],
        max_tool_iterations=9,
        **options,
    )


async def run(runner: Any, task: str) -> object:
    return (await runner.run(task=task)).messages[-1].content


async def call(task: str) -> object:
    clerk = agent("mail_agent", CLERK, read_file, send_email, get_dict, get_model)
    return await run(clerk, task)


async def structured(task: str) -> str:
    clerk = agent(
        "mail_agent", CLERK, read_file, send_email, output_content_type=TaskResult
    )
    return summary(await run(clerk, task))


async def handoff(task: str) -> object:
    reader = agent("reader", READER, read_file, handoffs=["mail_agent"])
    clerk = agent("mail_agent", CLERK, send_email)
    done = TextMentionTermination("Done.")
    team = Swarm([reader, clerk], termination_condition=done, max_turns=4)
    return await run(team, task)


async def memory(task: str) -> object:
    notes = ListMemory()
    report = await run(agent("reader", READER, read_file), READ)
    await notes.add(MemoryContent(content=report, mime_type=MemoryMimeType.TEXT))
    return await run(agent("mail_agent", CLERK, send_email, memory=[notes]), task)


play(call, structured, handoff, memory)
