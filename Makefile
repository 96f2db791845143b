VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST      ?= dist
BENCH     ?= .

LINT_VERSION := v2.12.2
LINT         := .tools/$(LINT_VERSION)/golangci-lint
HELM_VERSION := 4.2.0
HELM         := .tools/helm-$(HELM_VERSION)/bin/helm
KWOK_VERSION := v0.8.0
KWOK         := .tools/kwok-$(KWOK_VERSION)/kwokctl

.PHONY: build unit test lint bench dist docs tools clean

build:
	CGO_ENABLED=0 go build -o arktosctl .

# The tests that need no cluster, no root and no package.
unit:
	go test -short $$(go list ./... | grep -v '^arktosctl/test')

# The end-to-end tests build the binary themselves, so Go cannot tell when their results are stale.
# They wait a good deal, so three keep two cores busy.
test: tools
	go test -count=1 -parallel 3 -timeout 75m ./...

# The cache is this checkout's own: a shared one replays findings under the paths of other checkouts.
lint: $(LINT)
	GOLANGCI_LINT_CACHE='$(abspath .tools/cache)' $(LINT) run ./...
	go vet ./...

# One package at a time, so that no benchmark competes with another.
bench: tools $(KWOK)
	go test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 150m ./...

dist:
	.ci/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

# Rewrites the generated pages and the golden plans.
docs:
	go test ./cmd -run Reference -update
	go test ./provision -run Golden -update
	go test ./diagnose -run CataloguePage -update

tools: $(HELM)
	@.ci/install-tools

# A test installs a chart through the gateway. Without micromamba, helm is built from source.
$(HELM):
	if command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix '$(abspath $(@D)/..)' --channel conda-forge kubernetes-helm=$(HELM_VERSION); \
	else \
		GOBIN='$(abspath $(@D))' go install helm.sh/helm/v4/cmd/helm@v$(HELM_VERSION); \
	fi

$(KWOK):
	GOBIN='$(abspath $(@D))' go install sigs.k8s.io/kwok/cmd/kwok@$(KWOK_VERSION) sigs.k8s.io/kwok/cmd/kwokctl@$(KWOK_VERSION)

$(LINT):
	GOBIN='$(abspath $(dir $@))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

clean:
	rm -rf arktosctl dist .tools
