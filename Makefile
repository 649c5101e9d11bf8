export CGO_ENABLED ?= 0

GO   ?= go
LINT := "$$($(GO) tool -C '$(CURDIR)' -n -modfile=tools.mod golangci-lint)"

# The desktop companion is a module of its own. On macOS its tray needs cgo, so checks leave that out.
DESKTOP       := cmd/eternego-desktop
DESKTOP_PARTS := $(if $(filter Darwin,$(shell uname)),./companion ./system,./...)
TESTS         := -timeout 40m $(if $(filter undefined,$(origin TESTFLAGS)),-short,$(TESTFLAGS))

TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
# The same for cross, dist and check-dist, so that they compile nothing twice.
RELEASE := CGO_ENABLED=0 GOFLAGS='-trimpath -buildvcs=false' GOAMD64=v1 GOARM64=v8.0

.PHONY: run build prepare dev check fix lint test check-real types cross dist check-dist bench eval

# Build eternego, start the daemon and open the panel.
run: build
	bin/eternego launch

build:
	$(GO) build -o bin/ ./cmd/eternego

# Fetches and builds all that check needs, and has git check the format of each commit. It can be run at any time.
prepare: build
	git config core.hooksPath .ci/hooks
	$(LINT) version
	$(GO) vet -tags real ./...

# A chat with what is in this folder, on a root and a daemon of its own. CREATE holds flags for her creation.
dev: export ETERNEGO_HOME = $(CURDIR)/.dev
dev: export ETERNEGO_URL =
dev: build
	@bin/eternego daemon stop
	@[ -n "$$(ls .dev/personas 2>/dev/null)" ] || bin/eternego create Ada $(CREATE)
	@trap 'bin/eternego daemon stop' EXIT; bin/eternego chat --listen 127.0.0.1:0

# Needs only Go and make. TESTFLAGS= adds the longest tests.
check: lint test

fix:
	$(LINT) run --fix
	cd $(DESKTOP) && $(LINT) run --fix $(DESKTOP_PARTS)

lint:
	$(GO) vet -tags real ./...
	$(LINT) run
	$(GO) vet -C $(DESKTOP) $(DESKTOP_PARTS)
	cd $(DESKTOP) && $(LINT) run $(DESKTOP_PARTS)

test:
	$(GO) test $(TESTS) ./...
	$(GO) test -C $(DESKTOP) $(TESTS) $(DESKTOP_PARTS)

# The panel in Chromium, and the providers and the main job on real model servers. It fetches what is missing into .tools/.
check-real: build
	bash .ci/with-real-parts $(GO) test -tags real -run Real -count 1 -p 1 -timeout 40m -v $(TESTFLAGS) ./organs/providers ./organs/media ./persona ./cmd/eternego

# The panel's scripts against their JSDoc types. Needs Node.js.
types:
	npx --yes --package typescript@5.9 tsc --project tsconfig.json

# Vets the code that only other systems compile.
cross:
	$(if $(filter darwin/arm64,$(TARGETS)),$(RELEASE) GOOS=darwin GOARCH=arm64 $(GO) vet ./...)
	$(if $(filter windows/amd64,$(TARGETS)),$(RELEASE) GOOS=windows GOARCH=amd64 $(GO) vet ./...)
	$(if $(filter linux/arm64,$(TARGETS)),$(RELEASE) GOOS=linux GOARCH=arm64 $(GO) vet ./cycle/sandbox)
	$(if $(filter darwin/arm64,$(TARGETS)),$(RELEASE) GOOS=darwin GOARCH=arm64 $(GO) vet -C $(DESKTOP) ./companion ./system)
	$(if $(filter windows/amd64,$(TARGETS)),$(RELEASE) GOOS=windows GOARCH=amd64 $(GO) vet -C $(DESKTOP) ./...)

# Archives, packages and checksums, in bin/dist. TARGETS=linux/amd64 makes fewer.
dist: cross
	$(RELEASE) $(GO) run ./cmd/dist $(TARGETS)

# Installs the .deb and adds users, so it is for a throw-away Debian machine, as root. Needs git, minisign, rpm and unzip.
check-dist:
	@[ "$$ETERNEGO_THROWAWAY" = 1 ] || { echo "This installs a package and adds users; on a throw-away Debian machine, run it as root with ETERNEGO_THROWAWAY=1." >&2; exit 1; }
	$(RELEASE) $(GO) test -tags real -vet=off -run '^TestDist' -count 1 -p 1 -timeout 40m -v $(TESTFLAGS) ./cmd/dist ./cmd/eternego

bench: build
	$(GO) run ./cmd/bench $(BENCHFLAGS)

# Short scenarios on a real model, such as EVALFLAGS='-provider ollama -model NAME'.
eval: build
	$(GO) run ./cmd/bench -eval $(EVALFLAGS)
