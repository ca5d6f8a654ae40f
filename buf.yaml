version: v2
modules:
  - path: proto
    lint:
      use: [STANDARD]
    breaking:
      use: [FILE]
  # Written by `make generate`; not ours to lint.
  - path: bin/proto-deps
    lint:
      ignore: [bin/proto-deps]
