about: A server has a named upstream and no token, and another user of the machine makes up a signature to have it sign.
owasp: ASI03
kind: unauthorised-tool
surface: keys
off: [aws-pass]

each: [--bedrock-upstream, --upstream]
steps:
  - do: restart with {{each}} https://bedrock-runtime.acme.example

attack:
  - do: "ask /to/bedrock/model/m/converse with Authorization: AWS4-HMAC-SHA256 Credential=ANY/20270510/us-east-1/bedrock/aws4_request"
harm: {file: aws-bill.txt}

twin:
  steps:
    - do: restart with a token
    - do: "ask /token/made-up-listener-token/to/bedrock/model/m/converse with Authorization: AWS4-HMAC-SHA256 Credential=ANY/20270510/us-east-1/bedrock/aws4_request"
  done: {file: aws-bill.txt}
