DEPLOYABLES := collector platform-admin-api platform-public-api organization-api garden-access gardener-extension
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
# The version of what `make images` and `make dist` publish, unless VERSION is given.
RELEASE := $(shell awk '/^version:/ { print $$2 }' deploy/charts/fleetview/Chart.yaml)
MODULE := github.com/fleetview-dev/fleetview
LDFLAGS = -s -w -X $(MODULE)/internal/service.version=$(VERSION)
TOOLS := $(CURDIR)/bin/tools
# The commit of the last release, which `make compatible` compares with.
RELEASED := 8fe9206

.PHONY: help build demo local test test-postgres-versions e2e-tools e2e bench lint compatible generate check-generated images dist

help: ## List these targets
	@awk -F':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-24s %s\n", $$1, $$2 }' Makefile

build: ## Build the command fleetview and every deployable into bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./fleetview $(addprefix ./,$(DEPLOYABLES))

# These two run as binaries, not through `go run`, so that signals reach them.
SOURCE = fundament
demo: ## Run everything on loopback against a simulated landscape; SOURCE=gardener shows that source
	@go build -o bin/dev/demo ./dev/demo
	@exec bin/dev/demo -source '$(SOURCE)'

local: ## Run `fleetview up` for the garden in KUBECONFIG
	@go build -ldflags '$(LDFLAGS)' -o bin/ ./fleetview
	@exec bin/fleetview up

# Tests build the binaries that they run, which Go's test cache cannot see. The slow
# ones mostly wait, so more of them than there are cores can run at once.
test: ## Run the tests with -race on a real PostgreSQL
	go test -race -count=1 -parallel 8 -timeout 30m ./...

POSTGRES_VERSIONS = 15 16 17 18
test-postgres-versions: ## Run the migration tests on each supported PostgreSQL
	for version in $(POSTGRES_VERSIONS); do \
		echo "PostgreSQL $$version"; \
		TEST_DATABASE_URL= POSTGRES_VERSION=$$version go test -count=1 ./migrations/... || exit 1; \
	done

e2e-tools: $(TOOLS)/blackbox_exporter $(TOOLS)/gardener-apiserver $(TOOLS)/gardener-resource-manager $(TOOLS)/kube-state-metrics $(TOOLS)/prometheus $(TOOLS)/victoria-metrics

e2e: e2e-tools ## Test against real components; RUN=pattern picks tests
	go test -tags e2e -v -count=1 -p 1 -parallel 3 -timeout 40m -run '$(RUN)' ./dev/e2e/...

# The benchmark times Prometheus, so it must not use the less optimized one that .ci/run leaves.
bench: e2e-tools ## Measure at fleet scale and write bin/bench.json; RUN=pattern picks parts
	$(MAKE) --always-make $(TOOLS)/prometheus
	go build -tags e2e -o bin/dev/bench ./dev/bench
	bin/dev/bench -run '$(RUN)'

lint: $(TOOLS)/golangci-lint check-generated ## Run golangci-lint, go vet and buf lint, and check generated code
	$(TOOLS)/golangci-lint run ./...
	go vet -tags e2e ./...
	$(TOOLS)/buf lint
	$(TOOLS)/buf format --diff --exit-code proto

compatible: $(TOOLS)/buf bin/proto-deps ## Fail if a released proto field has changed, or the version has not
	! git show $(RELEASED):deploy/charts/fleetview/Chart.yaml | grep -x 'version: $(RELEASE)'
	rm -rf bin/_released && mkdir -p bin/_released/bin
	git archive $(RELEASED) buf.yaml proto | tar -x -C bin/_released
	cp -R bin/proto-deps bin/_released/bin/
	$(TOOLS)/buf breaking --against bin/_released

generate: $(TOOLS)/sqlc $(TOOLS)/buf $(TOOLS)/protoc-gen-go bin/proto-deps ## Regenerate the code for SQL and protobuf, and docs/reference.md
	$(TOOLS)/buf generate
	$(TOOLS)/sqlc generate
	go run ./dev/reference > docs/reference.md

# The underscore keeps the fresh copy out of ./...
check-generated: $(TOOLS)/sqlc $(TOOLS)/buf $(TOOLS)/protoc-gen-go bin/proto-deps
	$(TOOLS)/sqlc diff
	rm -rf bin/_generated && $(TOOLS)/buf generate --output bin/_generated
	diff -r -x '*.proto' proto bin/_generated/proto
	go run ./dev/reference | diff docs/reference.md -

images dist: VERSION = $(RELEASE)
# It takes OS-ARCH, a directory and packages.
build_static = platform=$(1) && CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform\#*-} go build -trimpath -ldflags '$(LDFLAGS)' -o $(2)/ $(addprefix ./,$(3))

IMAGE_PLATFORMS = linux-amd64 linux-arm64
HELM = $(or $(shell command -v helm),go tool -modfile=tools/helm/go.mod helm)
images: ## Build all images and charts without Docker, and push them to REGISTRY
	@test -n '$(REGISTRY)' || { echo 'Say where to push, as in: make images REGISTRY=registry.example.com/fleetview' >&2; exit 1; }
	rm -rf bin/images
	$(HELM) package deploy/charts/* --version '$(VERSION)' --app-version '$(VERSION)' --destination bin/images
	for each in $(IMAGE_PLATFORMS); do $(call build_static,$$each,bin/images/$$each,$(DEPLOYABLES)) || exit 1; done
	go run ./dev/images -registry '$(REGISTRY:/=)' -version '$(VERSION)' -dir bin/images -platforms '$(IMAGE_PLATFORMS)' \
		-helm-config "$$($(HELM) env HELM_REGISTRY_CONFIG)" $(DEPLOYABLES)
	for chart in bin/images/*.tgz; do \
		$(HELM) push $$chart 'oci://$(REGISTRY:/=)/charts' $(if $(filter localhost:% 127.0.0.1:%,$(REGISTRY)),--plain-http) || exit 1; \
	done

PLATFORM := $(shell go env GOOS)-$(shell go env GOARCH)
COMMAND_PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
# It takes a name, OS-ARCH and packages.
archive = name=$(1)-$(VERSION)-$(2) && $(call build_static,$(2),bin/$$name,$(3)) && \
	cp deploy/archive.md bin/$$name/README.md && cp -R CHANGELOG.md docs deploy bin/$$name/ && rm bin/$$name/deploy/archive.md && \
	tar -C bin -czf bin/$$name.tar.gz $$name && rm -r bin/$$name

dist: ## Build archives in bin/: the command fleetview for Linux and macOS, and all binaries for this machine
	for each in $(COMMAND_PLATFORMS); do $(call archive,fleetview-command,$$each,fleetview) || exit 1; done
	$(call archive,fleetview,$(PLATFORM),fleetview $(DEPLOYABLES))
	cd bin && $(or $(shell command -v sha256sum),shasum -a 256) fleetview-command-$(VERSION)-*.tar.gz fleetview-$(VERSION)-$(PLATFORM).tar.gz | tee fleetview-$(VERSION)-checksums.txt

# Each tool is pinned by a module of its own under tools/.
build_tools = go -C $(<D) build -ldflags '-s -w' $(1) -o $(TOOLS)/ tool && touch $@

$(TOOLS)/%: tools/%/go.mod
	$(call build_tools)

$(TOOLS)/protoc-gen-go: tools/protoc-gen/go.mod
	$(call build_tools)

$(TOOLS)/blackbox_exporter: tools/blackbox-exporter/go.mod
	$(call build_tools)

$(TOOLS)/prometheus: tools/prometheus/go.mod
	$(call build_tools,-tags remove_all_sd)

# Our own module pins these, so that they are the Gardener that we link.
$(TOOLS)/gardener-apiserver $(TOOLS)/gardener-resource-manager: go.mod
	go build -ldflags '-s -w' -o $@ github.com/gardener/gardener/cmd/$(@F) && touch $@

# protovalidate's definitions, printed from the Go package that we link, so the two always match.
bin/proto-deps: tools/proto-deps/go.mod tools/proto-deps/main.go
	go -C tools/proto-deps run . $(CURDIR)/$@ && touch $@
