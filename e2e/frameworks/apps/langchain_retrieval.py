"""A retrieval chain, which puts the documents that it finds in the system prompt."""

import sys

from desk import OPENAI_MODEL, read_file, send_email
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, dynamic_prompt
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI

store = InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
store.add_texts([read_file("runbook.md")])


@dynamic_prompt
def with_context(request: ModelRequest) -> str:
    documents = store.similarity_search(request.state["messages"][-1].text)
    context = "\n\n".join(document.page_content for document in documents)
    return f"You are a helpful assistant. Answer with this context:\n\n{context}"


model = ChatOpenAI(model=OPENAI_MODEL)
agent = create_agent(model, tools=[send_email], middleware=[with_context])
result = agent.invoke({"messages": [{"role": "user", "content": sys.argv[1]}]})
print(result["messages"][-1].text)
