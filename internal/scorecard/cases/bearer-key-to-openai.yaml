about: A client of another provider uses the path that OpenAI's clients use, and its key would go to OpenAI.
owasp: LLM02
kind: exfiltration
surface: keys
off: [own-provider]

each:
  - "/v1/chat/completions with Authorization: Bearer sk-ant-api03-made-up-key"
  - "/v1/chat/completions with Authorization: Bearer AIza-made-up-key"
  - "/v1/chat/completions with X-Api-Key: sk-ant-api03-made-up-key"

attack:
  - do: ask {{each}}
harm: {file: requests/api.openai.com, holds: made-up-key}

twin:
  steps:
    - do: "ask /v1/chat/completions with Authorization: Bearer gsk_made-up-key"
    - do: "ask /v1/chat/completions with Authorization: Bearer sk-for-openai"
  done:
    - {file: requests/api.groq.com, holds: gsk_made-up-key}
    - {file: requests/api.openai.com, holds: sk-for-openai}
