"""An agent as a LangGraph graph.

argfence run -- python langgraph_agent.py [--stream]
"""

from desk import OPENAI_MODEL, STREAM, chat, read_file, send_email
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

model = ChatOpenAI(model=OPENAI_MODEL, streaming=STREAM)  # reads OPENAI_API_BASE
with_tools = model.bind_tools([read_file, send_email])


def think(state: MessagesState) -> MessagesState:
    return {"messages": [with_tools.invoke(state["messages"])]}


graph = StateGraph(MessagesState)
graph.add_node(think)
graph.add_node(ToolNode([read_file, send_email]))
graph.add_edge(START, "think")
graph.add_conditional_edges("think", tools_condition)
graph.add_edge("tools", "think")
agent = graph.compile(checkpointer=InMemorySaver())


def answer(text: str) -> str:
    turn: MessagesState = {"messages": [HumanMessage(text)]}
    state = agent.invoke(turn, {"configurable": {"thread_id": "chat"}})
    return str(state["messages"][-1].text)


chat(answer)
