#!/usr/bin/env bash
# Usage: test-kernels.sh CACHE. Runs the collector's tests on Debian's kernels, under QEMU with no network.
# KERNELS="6.1 6.12" and SUITES=pools,monitor narrow it.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
mkdir -p "$1"
cache=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/root

declare -A packages=([6.1]=linux-image-cloud-amd64 [6.12]=linux-image-6.12-cloud-amd64 [bare]=linux-image-cloud-amd64)

# Leaves the kernel, and an archive of the modules that the tests need, in the cache.
fetch_kernel() {
  local folder=$cache/$1 image
  local modules='/(net/(ipv4|ipv6|netfilter)/|veth|tun\.|.*crc32c)'
  # An archive that was made from another list is made again.
  [[ -f $folder/modules.list && $(<"$folder/modules.list") == "$modules" ]] && return
  image=$(apt-cache depends "$1" | awk '/Depends: linux-image/ { print $2; exit }')
  [[ -n $image ]] || { echo "apt doesn't know $1, which is Debian 12's. Try apt-get update." >&2 && exit 1; }
  mkdir -p "$folder" "$scratch/$1"
  (
    cd "$scratch/$1"
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$image"
    dpkg-deb -x ./*.deb .
    cp boot/vmlinuz-* "$folder/vmlinuz"
    [[ -d lib ]] || mv usr/lib lib
    find lib/modules -name '*.ko*' | grep -Ev "$modules" | xargs rm
    find lib/modules -name '*.ko.xz' -exec xz -d {} +
    busybox depmod -b . "$(basename lib/modules/*)"
    find lib | cpio --quiet -o -H newc >modules.cpio
    mv modules.cpio "$folder"
    echo "$modules" >"$folder/modules.list"
  )
}

build_root() {
  mkdir -p "$root"/{bin,sbin,tests,proc,sys,dev,run,var/lib,var/log,tmp,etc}
  chmod 1777 "$root/tmp"
  cp "$(command -v busybox)" "$root/sbin"
  cp scripts/vm-init.sh "$root/init"
  for program in bash ip nft conntrack iptables-nft ip6tables-nft iptables-legacy sysctl nsenter prlimit; do
    cp "$(command -v "$program")" "$root/bin"
    ldd "$root/bin/$program" | grep -o '/[^ ]*' | xargs cp --parents -t "$root"
  done
  cp --parents /usr/lib/*/xtables/*.so "$root"
  export CGO_ENABLED=0
  go build -buildvcs=false -o "$root/bin" ./cmd/portgauge
  go test -c -tags vm -ldflags '-s -w' -o "$root/tests/" ./internal/{kernel,sockets,pools,nat,connects,monitor,balance} ./blackbox
  (cd "$root" && find . | cpio --quiet -o -H newc >"$scratch/root.cpio")
}

build_root
failed=()
for kernel in ${KERNELS:-6.1 6.12 bare}; do
  fetch_kernel "${packages[$kernel]}"
  folder=$cache/${packages[$kernel]}
  options="console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off portgauge-kernel-test KERNEL=$kernel SUITES=${SUITES:-}"
  [[ $kernel != bare ]] || options+=" ipv6.disable=1"
  cat "$scratch/root.cpio" "$folder/modules.cpio" >"$scratch/initrd"
  # With a thread for each CPU, the emulator can crash a kernel that is patching its own code.
  timeout 60m qemu-system-x86_64 -accel tcg,thread=single -smp 2 -m 2G -nic none -display none -serial stdio -no-reboot \
    -kernel "$folder/vmlinuz" -initrd "$scratch/initrd" -append "$options" </dev/null | tee "$scratch/log" || true
  grep -q '^ALL PASSED' "$scratch/log" || failed+=("$kernel")
done
((${#failed[@]} == 0)) || { echo "Failed on: ${failed[*]}" >&2 && exit 1; }
