# The policy under which overhead.py's load is allowed. Nothing is switched off.
version: 1
destinations: ["*@example.com"]
