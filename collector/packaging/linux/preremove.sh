#!/bin/sh
set -e
# For a removal, unlike an upgrade, dpkg says "remove" and rpm says 0.
if [ "$1" = remove ] || [ "$1" = 0 ]; then
  if [ -d /run/systemd/system ]; then
    systemctl disable --now portgauge.service portgauge-balance.service || true
  fi
  [ -s /etc/portgauge/token ] || rm -f /etc/portgauge/token
fi
