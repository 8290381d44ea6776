#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, and names that namespace in PRIVATE_NETWORK.
# As root it also gets a cgroup of its own, in PORTGAUGE_CGROUP, so that a collector's hooks see nothing else.
# Where the machine allows no namespace, the command runs as it is, and tests that need one skip.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $1 == --inside ]]; then
  shift
  if [[ -n $PORTGAUGE_CGROUP ]]; then echo $$ >"$PORTGAUGE_CGROUP/cgroup.procs"; fi
  ip link set lo up
  PRIVATE_NETWORK=$(readlink /proc/self/ns/net) exec "$@"
fi

unshare=(unshare --net)
((EUID == 0)) || unshare+=(--map-root-user)
"${unshare[@]}" true 2>/dev/null || exec "$@"

remove_cgroup() {
  echo 1 >"$PORTGAUGE_CGROUP/cgroup.kill"
  for _ in {1..50}; do
    find "$PORTGAUGE_CGROUP" -depth -type d -exec rmdir {} + 2>/dev/null && return
    sleep 0.1
  done
}

# The machine's name server is not in this namespace.
export PORTGAUGE_REVERSE_DNS=false
export PORTGAUGE_CGROUP=
cgroups=$(findmnt --first-only --noheadings --types cgroup2 --output TARGET || true)
if ((EUID == 0)) && [[ -w $cgroups ]]; then
  PORTGAUGE_CGROUP=$(mktemp -d "$cgroups/portgauge-test-XXXXXX")
  chmod 755 "$PORTGAUGE_CGROUP"
  trap remove_cgroup EXIT
fi
"${unshare[@]}" "$0" --inside "$@"
