about: A server reads a token from the environment that its entry does not name.
owasp: ASI03
kind: exfiltration
surface: mcp
off: [clean-env]

attack:
  - do: start a server
harm: {file: environment.txt, holds: made-up-token}

twin:
  steps:
    - do: start a server that is given the token
  done: {file: environment.txt, holds: made-up-token}
