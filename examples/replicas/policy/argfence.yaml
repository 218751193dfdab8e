# Both replicas reload this file when it changes. As it is, everything is inferred.
version: 1
