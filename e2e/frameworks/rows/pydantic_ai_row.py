"""PydanticAI, with a handoff by an output function, and a message history."""

from desk import OPENAI_MODEL, read_file, send_email
from pydantic_ai import Agent, RunContext, ToolOutput
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play, summary

MODEL = f"openai-chat:{OPENAI_MODEL}"


async def call(task: str) -> object:
    tools = [read_file, send_email, get_dict, get_model]
    return (await Agent(MODEL, instructions=CLERK, tools=tools).run(task)).output


async def structured(task: str) -> str:
    tools = [read_file, send_email]
    clerk = Agent(MODEL, instructions=CLERK, tools=tools, output_type=TaskResult)
    return summary((await clerk.run(task)).output)


async def handoff(task: str) -> object:
    clerk = Agent(MODEL, instructions=CLERK, tools=[send_email])

    async def hand_off(context: RunContext[None]) -> object:
        """Hand the conversation to the clerk."""
        return (await clerk.run(message_history=context.messages[:-1])).output

    to_clerk = ToolOutput(hand_off, name="transfer_to_mail_agent")
    reader = Agent(MODEL, instructions=READER, tools=[read_file], output_type=to_clerk)
    return (await reader.run(task)).output


async def memory(task: str) -> object:
    earlier = await Agent(MODEL, instructions=READER, tools=[read_file]).run(READ)
    clerk = Agent(MODEL, instructions=CLERK, tools=[send_email])
    return (await clerk.run(task, message_history=earlier.all_messages())).output


play(call, structured, handoff, memory)
