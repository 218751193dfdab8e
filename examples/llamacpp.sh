#!/bin/sh
# An agent on a local model. Start llama.cpp first: llama-server --jinja -m MODEL.gguf
export OPENAI_API_KEY=unused # the SDK insists on one
exec argfence run --upstream "${LLAMA_URL:-http://127.0.0.1:8080}" -- \
  "${PYTHON:-python3}" "$(dirname "$0")/openai_agent.py" "$@"
