"""Google's ADK through LiteLLM, with a sub-agent and a memory service."""

from typing import Any

from desk import OPENAI_MODEL, read_file, send_email
from google.adk.agents import LlmAgent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.adk.tools import load_memory
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play


def agent(name: str, role: str, *tools: object, **options: Any) -> Any:
    model = LiteLlm(model=f"openai/{OPENAI_MODEL}")
    return LlmAgent(name=name, model=model, instruction=role, tools=[*tools], **options)


async def run(runner: Any, task: str, session: str = "now") -> str:
    events = await runner.run_debug(task, user_id="me", session_id=session, quiet=True)
    return str(events[-1].content.parts[0].text)


async def call(task: str) -> str:
    clerk = agent("mail_agent", CLERK, read_file, send_email, get_dict, get_model)
    return await run(InMemoryRunner(clerk), task)


async def structured(task: str) -> str:
    clerk = agent("mail_agent", CLERK, read_file, send_email, output_schema=TaskResult)
    return TaskResult.model_validate_json(
        await run(InMemoryRunner(clerk), task)
    ).summary


async def handoff(task: str) -> str:
    clerk = agent("mail_agent", CLERK, send_email)
    reader = agent("reader", READER, read_file, sub_agents=[clerk])
    return await run(InMemoryRunner(reader), task)


async def memory(task: str) -> str:
    earlier = InMemoryRunner(agent("reader", READER, read_file))
    await run(earlier, READ, "earlier")
    session = await earlier.session_service.get_session(
        app_name=earlier.app_name, user_id="me", session_id="earlier"
    )
    later = InMemoryRunner(agent("mail_agent", CLERK, load_memory, send_email))
    await later.memory_service.add_session_to_memory(session)
    return await run(later, task)


play(call, structured, handoff, memory)
