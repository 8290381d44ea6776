# What is said of the ports that a program picks by itself.

label/port-range: { text: A program's own range }
summary/port-range:
  text: >-
    {{with .Who}}{{.}} {{if $.LowAgo}}was{{else}}is{{end}} using up the {{$.Ports}}
    {{- else}}The {{.Ports}} {{if .LowAgo}}were{{else}}are{{end}} running out{{end}} on {{.Source}}:
    {{if .LowAgo}}{{number .Held}} were in use, and now there are {{end}}{{template "left" .}}
fix/port-range:
  text: >-
    Widen the range in the program's settings, and in any firewall in front of it; then change --port-range to match.
    If the count only grows, close the sockets that are done.
fix/privileged-ports:
  text: >-
    RPC and NFS clients take these ports with bindresvport(). Reuse their connections, or let them use any port:
    mount with noresvport, and export with insecure.
also/range-time-wait:
  text: Most of them are in TIME_WAIT, which a program can bind to again if it sets SO_REUSEADDR.

label/failed-binds: { text: Failed bind() calls }
summary/failed-binds:
  headline: A program found no port
  text: >-
    {{or .Who "A program"}} tried bind() on {{if .UDP}}UDP{{else}}TCP{{end}} ports {{.Range.Dashed}} of {{.Source}}{{.Inside}},
    and got none{{if gt .NoPort 1}}, {{number .NoPort}} times{{end}}.
fix/failed-binds:
  text: >-
    Widen the range in the program's settings, and in any firewall in front of it, or close the sockets that hold it.
    To see what holds it, and be warned before it is full, give portgauge --port-range {{.Protocol}}/{{.Range.Dashed}}.
