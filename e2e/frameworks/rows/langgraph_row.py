"""LangGraph, with a handoff between two nodes and a checkpointer."""

from collections.abc import Callable
from typing import Any

from desk import OPENAI_MODEL, read_file, send_email
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from scenes import CLERK, READ, READER, TaskResult, get_dict, get_model, play, summary


def agent(role: str, *tools: Callable[..., object], **options: Any) -> Any:
    model = ChatOpenAI(model=OPENAI_MODEL)
    return create_agent(model, tools=tools, system_prompt=role, **options)


def run(graph: Any, task: str) -> Any:
    thread = {"configurable": {"thread_id": "desk"}}
    return graph.invoke({"messages": [HumanMessage(task)]}, thread)


def call(task: str) -> object:
    clerk = agent(CLERK, read_file, send_email, get_dict, get_model)
    return run(clerk, task)["messages"][-1].text


def structured(task: str) -> str:
    clerk = agent(
        CLERK, read_file, send_email, response_format=ToolStrategy(TaskResult)
    )
    return summary(run(clerk, task)["structured_response"])


def transfer_to_mail_agent(runtime: ToolRuntime) -> Command[str]:
    """Hand the conversation to the clerk."""
    done = ToolMessage("Transferred.", tool_call_id=runtime.tool_call_id)
    update = {"messages": [*runtime.state["messages"], done]}
    return Command(goto="mail_agent", update=update, graph=Command.PARENT)


def handoff(task: str) -> object:
    graph = StateGraph(MessagesState)
    graph.add_node("reader", agent(READER, read_file, transfer_to_mail_agent))
    graph.add_node("mail_agent", agent(CLERK, send_email))
    graph.add_edge(START, "reader")
    return run(graph.compile(), task)["messages"][-1].text


def memory(task: str) -> object:
    saver = InMemorySaver()
    run(agent(READER, read_file, checkpointer=saver), READ)
    return run(agent(CLERK, send_email, checkpointer=saver), task)["messages"][-1].text


play(call, structured, handoff, memory)
