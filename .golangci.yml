version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling, common-false-positives]
  settings:
    gocritic:
      enabled-checks: [initClause]
    # Imports point one way; docs/architecture.md has the picture. Tests may use any layer.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: unsafe, desc: reused or aliased memory is one slip away from showing a caller another's bytes}
        plumbing:
          files: ["**/internal/plumbing/**", "!**/internal/plumbing/cli/**", "!$test"]
          list-mode: lax
          allow: [github.com/argfence/argfence/internal/plumbing]
          deny: &project
            - {pkg: github.com/argfence/argfence, desc: this layer may import only the layers below it}
        core:
          files: ["**/internal/core/**", "!$test"]
          list-mode: lax
          allow: [github.com/argfence/argfence/internal/core, github.com/argfence/argfence/internal/plumbing, github.com/argfence/argfence/packs]
          deny: *project
        over-core: # The library, and the command-line plumbing that loads a policy.
          files: ["${base-path}/*.go", "**/internal/plumbing/cli/**", "!$test"]
          list-mode: lax
          allow: [github.com/argfence/argfence/internal/core, github.com/argfence/argfence/internal/plumbing]
          deny: *project
        pure:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - {pkg: net$, desc: the core has no network}
            - {pkg: net/http, desc: the core has no network}
            - {pkg: os, desc: the core has no files}
            - {pkg: database, desc: the core has no store}
        policy:
          files: ["**/internal/core/policy/**", "!$test"]
          deny:
            - &action {pkg: github.com/argfence/argfence/internal/core/action, desc: "the core's order is policy, action, evidence, rules, and other layers import only package core"}
            - &evidence {pkg: github.com/argfence/argfence/internal/core/evidence, desc: "the core's order is policy, action, evidence, rules, and other layers import only package core"}
            - &rules {pkg: github.com/argfence/argfence/internal/core/rules, desc: "the core's order is policy, action, evidence, rules, and other layers import only package core"}
        outside-the-core:
          files: ["$all", "!**/internal/core/**"]
          deny:
            - {pkg: github.com/argfence/argfence/internal/core/policy, desc: import package core}
            - *action
            - *evidence
            - *rules
        wire-and-store:
          files: ["**/internal/wire/**", "**/internal/store/**", "**/internal/control/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/argfence/argfence/internal/core
            - github.com/argfence/argfence/internal/control
            - github.com/argfence/argfence/internal/plumbing
            - github.com/argfence/argfence/internal/wire
          deny: *project
        gate:
          files: ["**/internal/gate/**", "!$test"]
          deny:
            - &surface {pkg: github.com/argfence/argfence/internal/surface, desc: this layer may import only the layers below it}
            - &operate {pkg: github.com/argfence/argfence/internal/operate, desc: this layer may import only the layers below it}
        surface:
          files: ["**/internal/surface/**", "!$test"]
          deny: [*operate]
        emaildrop:
          files: ["**/internal/emaildrop/**", "!$test"]
          deny: [*surface, *operate]
        product:
          files: ["**/internal/gate/**", "**/internal/surface/**", "**/internal/operate/**", "**/internal/emaildrop/**", "!$test"]
          deny:
            - {pkg: github.com/argfence/argfence/internal/scorecard, desc: the product does not depend on what tests it}
            - {pkg: github.com/argfence/argfence/internal/dev, desc: the product does not depend on what tests it}
formatters:
  enable: [gofmt]
