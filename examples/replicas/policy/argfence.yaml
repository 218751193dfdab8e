# Both replicas reload this file when it changes. As it is, everything is inferred.
version: 1

# Only if your applications write all of their system prompts: no retrieved text,
# memory or repository files.
# system: trusted
