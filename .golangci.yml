version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
    - gochecknoinits
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    modernize:
      disable: [stringsbuilder] # += is plainer for the few lines of a reply
    staticcheck:
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008] # the defaults, and embedded fields may be named
    exhaustive:
      default-signifies-exhaustive: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [roost]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  build-tags: [goolm]
  allow-parallel-runners: true
