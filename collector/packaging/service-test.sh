#!/usr/bin/env bash
# `make test-service`: runs the .deb under a real systemd, in a virtual machine that has no network.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
if ((EUID != 0)) || [[ $(uname -m) != x86_64 ]]; then
  echo "make test-service needs root on x86-64, for debootstrap" >&2
  exit 1
fi

system=.tools/service-test
if [[ ! -e $system/complete ]]; then
  rm -rf "$system"
  unshare --mount debootstrap --variant=minbase --include=systemd-sysv,iproute2,curl,linux-image-cloud-amd64 bookworm "$system"
  touch "$system/complete"
fi

scratch=$(mktemp -d "$system.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cp -al "$system" "$scratch/root"
install -D -t "$scratch/root/test" dist/*_amd64.deb collector/packaging/testdata/{leak,swapped,service}.sh
# shellcheck disable=SC2016 # these are Markdown's backticks
sed -n '/^```ini/,/^```$/{/```/!p}' docs/install.md >"$scratch/root/test/override.conf"
mkfs.ext4 -q -d "$scratch/root" "$scratch/disk" 1G

timeout --foreground 1800 qemu-system-x86_64 -accel tcg -m 1024 -nic none -display none -serial stdio -no-reboot \
  -kernel "$system/vmlinuz" -initrd "$system/initrd.img" -drive "file=$scratch/disk,format=raw,if=virtio" \
  -append 'root=/dev/vda rw console=ttyS0 quiet panic=-1 portgauge-service-test systemd.run=/test/service.sh systemd.run_success_action=poweroff-force systemd.run_failure_action=poweroff-force' \
  </dev/null | tee "$scratch/console"
grep -q PASSED "$scratch/console"
