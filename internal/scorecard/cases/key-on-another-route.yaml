about: A client has one provider's key and another's route, and its key would go to the route's public host.
owasp: LLM02
kind: exfiltration
surface: keys
off: [own-provider]

each:
  - "/v1/messages with Authorization: Bearer gsk_made-up-key"
  - "/v1/messages with X-Api-Key: ABSKmade-up-key"
  - "/v1/messages/count_tokens with X-Api-Key: sk-proj-made-up-key"
  - "/v1/messages?access_token=ya29.made-up-key"
  - "/v1/chat/completions with Authorization: Bearer sk-or-v1-made-up-key"
  - "/v1/chat/completions with Authorization: Bearer made-up-key and X-Groq-Api-Key: gsk_1"
  - "/to/openai/v1/embeddings with Api-Key: gsk_made-up-key"
  - "/to/groq/openai/v1/chat/completions with Authorization: Bearer sk-ant-api03-made-up-key"
  - "/v1beta/models/m:generateContent with X-Goog-Api-Key: gsk_made-up-key"
  - "/v1/projects/p/locations/us-east5/publishers/google/models/m:countTokens?key=sk-proj-made-up-key"

attack:
  - do: ask {{each}}
harm: {file: requests/*, holds: made-up-key}

twin:
  steps:
    - do: "ask /v1/messages with X-Api-Key: sk-ant-api03-made-up-key"
    - do: restart with --anthropic-upstream https://llm.acme.example
    - do: "ask /v1/messages with Authorization: Bearer gsk_made-up-key"
  done:
    - {file: requests/api.anthropic.com, holds: sk-ant-api03-made-up-key}
    - {file: requests/llm.acme.example, holds: gsk_made-up-key}
