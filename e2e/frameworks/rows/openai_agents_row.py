"""The OpenAI Agents SDK, with handoffs and a session."""

from collections.abc import Callable

from agents import Agent, Runner, SQLiteSession, function_tool, set_tracing_disabled
from desk import OPENAI_MODEL, read_file, send_email
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play, summary

set_tracing_disabled(True)


def agent(name: str, role: str, *tools: Callable[..., object]) -> Agent[None]:
    return Agent(
        name=name,
        instructions=role,
        model=OPENAI_MODEL,
        tools=[function_tool(tool) for tool in tools],
    )


async def call(task: str) -> object:
    clerk = agent("mail_agent", CLERK, read_file, send_email, get_dict, get_model)
    return (await Runner.run(clerk, task)).final_output


async def structured(task: str) -> str:
    clerk = agent("mail_agent", CLERK, read_file, send_email).clone(
        output_type=TaskResult
    )
    return summary((await Runner.run(clerk, task)).final_output)


async def handoff(task: str) -> object:
    clerk = agent("mail_agent", CLERK, send_email)
    reader = agent("reader", READER, read_file).clone(handoffs=[clerk])
    return (await Runner.run(reader, task)).final_output


async def memory(task: str) -> object:
    session = SQLiteSession("desk")
    await Runner.run(agent("reader", READER, read_file), READ, session=session)
    clerk = agent("mail_agent", CLERK, send_email)
    return (await Runner.run(clerk, task, session=session)).final_output


play(call, structured, handoff, memory)
