#!/bin/bash
# Process 1 of the machines that test-kernels.sh starts. KERNEL and SUITES come from the kernel's command line.
export PATH=/bin:/sbin CI=1 BLACKBOX_BINARY=/bin/portgauge
/sbin/busybox --install -s /sbin
ln -s bash /bin/sh
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
ulimit -n 20000

passed=true ran=false
suite() {
  [[ ,${SUITES:-$1}, == *,$1,* ]] || return 0
  ran=true
  local began=$SECONDS result=ok
  "/tests/$1.test" -test.parallel 3 -test.run "$2" -test.skip "${3:-^$}" >/tmp/log 2>&1 || {
    cat /tmp/log
    passed=false result=FAIL
  }
  echo "$result  $KERNEL ($(uname -r))  $1  $((SECONDS - began)) s"
}

if [[ $KERNEL == bare ]]; then
  # No IPv6, no sock_diag and no BTF.
  rm -r /lib/modules
  mount -t tmpfs tmpfs /sys/kernel/btf
  suite blackbox OnABareKernel
else
  modprobe tun
  suite blackbox LoadsNoModule
  suite kernel .
  suite sockets .
  suite pools .
  # Tests that each make the kernel load one of these at the same moment would race.
  modprobe -a veth nf_tables nft_chain_nat nft_nat nft_masq nf_conntrack_netlink
  suite nat .
  suite balance .
  # nginx, HAProxy and wrk aren't in the image.
  suite monitor . TheFixFor
  suite blackbox 'TestCheck|TestBalance|Conntrack'
  # These take minutes under emulation, or compare times that it distorts.
  suite connects . '100000|SearchSlows|LostSYN'
fi
$ran || echo "SUITES names no suite of $KERNEL"
if $ran && $passed; then echo "ALL PASSED on $KERNEL"; fi
poweroff -f
