LINT += lint-packaging
TEST += test-packaging

NFPM_VERSION := 2.46.3
NFPM := $(TOOLS)/nfpm-$(NFPM_VERSION)/nfpm
DIST_BINARIES := $(addprefix dist/portgauge-linux-,amd64 arm64 armv7)

.PHONY: dist dist-folder test-service $(DIST_BINARIES)

dist: VERSION = $(shell collector/packaging/version.sh)
dist: $(DIST_BINARIES) | $(NFPM) ## Write the collector's binaries, packages and checksums to dist/
	NFPM=$(NFPM) VERSION=$(VERSION) collector/packaging/package.sh

dist-folder:
	rm -rf dist
	mkdir dist

$(DIST_BINARIES): dist/portgauge-linux-%: dist-folder | toolchain-go
	GOOS=linux GOARCH=$(*:v7=) GOARM=7 $(GO_BUILD) -o ../$@ ./cmd/portgauge

$(NFPM): | toolchain-go
	GOBIN=$(@D) $(GO) install github.com/goreleaser/nfpm/v2/cmd/nfpm@v$(NFPM_VERSION)

lint-packaging: lint-collector

# These tests need dist/, so a tag keeps them out of a plain `go test`.
test-packaging: dist | packages-test
	PATH=$$PATH:/usr/sbin:/sbin $(GO) test -count=1 -tags dist ./packaging

test-service: dist ## Run the package under systemd, in a virtual machine (long; needs root)
	@scripts/setup/system-packages.sh service
	collector/packaging/service-test.sh
