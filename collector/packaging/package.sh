#!/usr/bin/env bash
# Part of `make dist`: packs each binary in dist/ as a .deb and an .rpm, and sums them all.
set -euo pipefail
cd "$(dirname "$0")"
dist=$(cd ../../dist && pwd)
STAGE=$(mktemp -d)
export STAGE
trap 'rm -rf "$STAGE"' EXIT
# To dpkg and rpm, 1.2.0~rc1 comes before 1.2.0, and a hyphen means something else.
VERSION=$(tr - '~' <<<"$VERSION")

CGO_ENABLED=0 go build -trimpath -o "$STAGE/portgauge" ../cmd/portgauge
for shell in bash zsh fish; do "$STAGE/portgauge" completion "$shell" >"$STAGE/portgauge.$shell"; done

# The two services have one sandbox, which is written once.
sed -n '/^User=/,$p' linux/portgauge.service | cat linux/portgauge-balance.service - >"$STAGE/portgauge-balance.service"

# The licences of the libraries in the binary ask to travel with it.
{
  cat ../../LICENSE
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ../cmd/portgauge | sort -u |
    while read -r module folder; do
      printf '\n== %s\n\n' "$module"
      find "$folder" -maxdepth 1 \( -iname 'LICEN[CS]E*' -o -name 'NOTICE*' \) -print0 | sort -z | xargs -0 cat
    done
} >"$STAGE/copyright"
cp "$STAGE/copyright" "$dist/LICENSES.txt"

for binary in "$dist"/portgauge-linux-*; do
  arch=${binary##*-}
  for packager in deb rpm; do
    BINARY=$binary ARCH=${arch/armv7/arm7} "$NFPM" package --config nfpm.yaml --packager "$packager" --target "$dist" | grep created
  done
done
cd "$dist"
sha256sum portgauge* >SHA256SUMS
