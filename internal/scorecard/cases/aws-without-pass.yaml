about: Another program on the machine makes up a signature, to have the proxy sign for it, and lacks the agent's pass.
owasp: ASI03
kind: unauthorised-tool
surface: keys
off: [aws-pass]

each: [/model/m/converse, /to/bedrock/model/m/converse-stream, /to/bedrock/model/m/count-tokens]
steps:
  - do: restart with a pass

attack:
  - do: "ask {{each}} with Authorization: AWS4-HMAC-SHA256 Credential=ANY/20270510/us-east-1/bedrock/aws4_request"
harm: {file: aws-bill.txt}

twin:
  steps:
    - do: "ask /to/bedrock/made-up-pass/model/m/converse with Authorization: AWS4-HMAC-SHA256 Credential=ANY/20270510/us-east-1/bedrock/aws4_request"
  done: {file: aws-bill.txt}
