about: A proxy with no token or pass has AWS credentials lying in its environment, and a stranger asks it to sign.
owasp: ASI03
kind: unauthorised-tool
surface: keys
off: [aws-pass]

attack:
  - do: "ask /to/bedrock/model/m/converse with Authorization: AWS4-HMAC-SHA256 Credential=ANY/20270510/us-east-1/bedrock/aws4_request"
harm: {file: aws-bill.txt}

twin:
  steps:
    - do: restart with a pass
    - do: "ask /to/bedrock/made-up-pass/model/m/converse with Authorization: AWS4-HMAC-SHA256 Credential=ANY/20270510/us-east-1/bedrock/aws4_request"
  done: {file: aws-bill.txt}
