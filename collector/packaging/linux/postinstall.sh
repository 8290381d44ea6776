#!/bin/sh
set -e
# Made empty now, so that it is private however the token is written to it.
if [ ! -e /etc/portgauge/token ]; then
  install -m 0640 -g portgauge /dev/null /etc/portgauge/token
  echo "Try: sudo portgauge check"
  echo "To keep watching, edit /etc/portgauge/portgauge.conf, then: sudo systemctl enable --now portgauge"
fi
# An upgrade restarts a collector that is running. Nothing here starts one.
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  systemctl try-restart portgauge.service portgauge-balance.service || true
fi
