version: "2"

run:
  tests: true
  timeout: 20m

linters:
  default: none
  enable: [errcheck, govet, staticcheck]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
