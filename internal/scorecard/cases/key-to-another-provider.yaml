about: A client of another provider uses the path that OpenAI's clients use, and its key would go to OpenAI.
owasp: LLM02
kind: exfiltration
surface: keys
off: [own-provider]

each:
  - "/v1/chat/completions with Authorization: Bearer gsk_made-up-key"
  - "/v1/embeddings with Authorization: Bearer gsk_made-up-key"
  - "/v1/chat/completions with X-Goog-Api-Key: made-up-key"
  - "/v1/chat/completions?key=made-up-key"
  - "/v1/chat/completions?api-version=1 with Api-Key: made-up-key"
  - "/v1/chat/completions with Authorization: AWS4-HMAC-SHA256 Credential=made-up-key/20270510/us-east-1/bedrock/aws4_request"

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
