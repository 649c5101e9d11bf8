version: "2"
run:
  build-tags: [real]
linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, unconvert]
  settings:
    errcheck:
      exclude-functions:
        # Closing what was only read, or is being given up anyway.
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (net.Listener).Close
        - (*os.File).Close
        - (*os.Root).Close
        - (*io.PipeReader).Close
        - (*database/sql.Rows).Close
        - golang.org/x/sys/unix.Close
    depguard:
      # A folder imports only those above it. What it needs from below is passed in.
      rules:
        home:
          files: ["${config-path}/home/**"]
          deny:
            - { pkg: eternego/organs, desc: "home is the first row: it knows only the disk" }
            - &meanings { pkg: eternego/meanings, desc: "meanings is a later row; declare what you need and have it passed in" }
            - &diary { pkg: eternego/diary, desc: "diary is a later row; declare what you need and have it passed in" }
            - &cycle { pkg: eternego/cycle, desc: "cycle is a later row; declare what you need and have it passed in" }
            - &persona { pkg: eternego/persona, desc: "persona is a later row; declare what you need and have it passed in" }
            - &install { pkg: eternego/install, desc: "install is a later row; declare what you need and have it passed in" }
            - &panel { pkg: eternego/panel, desc: "panel is a later row; it calls in and is never called" }
            - &cmd { pkg: eternego/cmd, desc: "cmd is wiring; nothing imports it" }
        organs:
          files: ["${config-path}/organs/**"]
          deny: [*meanings, *diary, *cycle, *persona, *install, *panel, *cmd]
        meanings:
          files: ["${config-path}/meanings/**"]
          deny: [*diary, *cycle, *persona, *install, *panel, *cmd]
        diary:
          files: ["${config-path}/diary/**"]
          deny: [*cycle, *persona, *install, *panel, *cmd]
        cycle:
          files: ["${config-path}/cycle/**"]
          deny: [*persona, *install, *panel, *cmd]
        persona:
          files: ["${config-path}/persona/**"]
          deny: [*install, *panel, *cmd]
        install:
          files: ["${config-path}/install/**"]
          deny: [*panel, *cmd]
        panel:
          files: ["${config-path}/panel/**"]
          deny: [*cmd]
        product:
          files: ["!$test", "!${config-path}/cmd/bench/**", "!${config-path}/**/*test/**"]
          deny:
            - { pkg: eternego/home/hometest, desc: "checks live in tests, never in the product" }
            - { pkg: eternego/organs/organstest, desc: "fakes live in tests and benchmarks, never in the product" }
            - { pkg: eternego/persona/personatest, desc: "fakes live in tests and benchmarks, never in the product" }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
