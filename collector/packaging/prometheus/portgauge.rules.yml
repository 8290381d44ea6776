# Alerts on a collector's metrics. The thresholds are the collector's own settings,
# so these alerts and the panel's agree.
groups:
  - name: portgauge
    # With the usual minute, a short critical could pass unseen.
    interval: 15s
    rules:
      - alert: PortgaugeCritical
        expr: portgauge_findings{severity="critical"} > 0
        annotations:
          summary: &finding >-
            {{ $labels.instance }}: {{ $labels.code }}
            {{- with $labels.process }} by {{ . }}{{ end }}
            {{- with $labels.source }} from {{ . }}{{ end }}
            {{- with $labels.destination }} to {{ . }}{{ end }}
            {{- if and $labels.netns (ne $labels.netns "host") }} in {{ $labels.netns }}{{ end }}
          description: &advice Run `sudo portgauge check` on the host for the evidence, what to do now, and the fix.

      - alert: PortgaugeWarning
        expr: portgauge_findings{severity="warning"} > 0
        for: 2m
        annotations:
          summary: *finding
          description: *advice

      # This also catches a burst that came and went between two scrapes.
      - alert: PortgaugeConnectsFoundNoPort
        expr: increase(portgauge_connect_failures_total{reason="no_port"}[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: connects failed for want of a port in the last 5 minutes"
          description: *advice

      - alert: PortgaugeBlind
        expr: portgauge_severity{severity="unknown"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the collector can't read the pools"
          description: Run `sudo portgauge check` on the host for the reason.

      # By what was there, so that the scrape job may have any name.
      - alert: PortgaugeSilent
        expr: up == 0 and on (job, instance) last_over_time(portgauge_build_info[1d])
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the collector doesn't answer"
          description: &journal See `journalctl -u portgauge` on the host.

      - alert: PortgaugeStalled
        expr: time() - portgauge_last_update_timestamp_seconds > 900
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the collector's figures are over 15 minutes old, or its clock is wrong"
          description: *journal

      - alert: PortgaugeReportsUndelivered
        expr: portgauge_panel_up == 0 or sum without (reason) (increase(portgauge_reports_dropped_total[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: reports are not reaching the panel"
          description: *journal
