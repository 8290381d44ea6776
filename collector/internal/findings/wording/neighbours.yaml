# What is said of the troubles that look like a shortage of ports, or lead to one.

label/accept-queue: { text: Full accept queue }
summary/accept-queue:
  headline: 'Accept queue {{if gt .Held .Backlog}}is full{{else}}overflowed{{end}}'
  text: >-
    {{if .Source}}{{or .Who "A program"}} {{if .Held}}is{{else}}was{{end}} slow to accept on {{.Source}}: {{number .Held}} waiting, for a backlog of {{number .Backlog}}
    {{- else}}A listener's accept queue overflowed{{end}}
    {{- if .Drops}}; {{count .Drops "handshake"}} dropped{{end}}. Clients wait a second or more.
fix/backlog:
  text: >-
    Find what keeps the program from calling accept(), and for bursts raise the backlog that it passes to listen().
    {{- if .Source}} Raising somaxconn alone won't help.{{end}}
fix/somaxconn:
  text: >-
    Find what keeps the program from calling accept(). For bursts, raise net.core.somaxconn{{.Inside}}, which caps this backlog,
    and the program's own backlog with it; then restart the program.
  snippet: '{{.Enter}}sysctl -w net.core.somaxconn={{.Raised}}'

label/conntrack: { text: Conntrack table }
summary/conntrack:
  headline: 'Conntrack {{if .Drops}}drops flows{{else}}is filling up{{end}}'
  text: >-
    The conntrack table holds {{number .Held}} of {{number .Size}} flows
    {{- if .Drops}}, and has dropped {{number .Drops}}{{end}}. When it is full, new connections time out.
relief/conntrack:
  text: Double net.netfilter.nf_conntrack_max on the host, to {{number .Raised}}. Each flow takes about 300 bytes.
  command: sysctl -w net.netfilter.nf_conntrack_max={{.Raised}}
  undo: sysctl -w net.netfilter.nf_conntrack_max={{.Size}}
fix/conntrack:
  text: >-
    Reuse connections, exempt busy flows that need no NAT with a notrack rule, or put a larger
    nf_conntrack_max in the host's /etc/sysctl.d.
summary/conntrack-inserts:
  headline: Conntrack inserts fail
  text: Conntrack could not insert {{count .Drops "flow"}}, whose first packets were lost.
fix/conntrack-inserts:
  text: >-
    With SNAT or masquerading, flows are racing for the same port: add fully-random to the rule, or give it more addresses.

label/open-files: { text: Open files }
summary/open-files:
  headline: '{{if ge .Held .Size}}Out of open files{{else}}Open files run low{{end}}'
  text: >-
    {{.Who}} has {{number .Held}} of {{number .Size}} files open
    {{- with .Others}} ({{number .}} more of its processes {{if eq . 1}}is{{else}}are{{end}} near the limit too){{end}}.
    At the limit, socket() and accept() fail with EMFILE.
relief/open-files:
  text: Raise the running process's limit to {{number .Raised}}, unless it uses select(), which breaks past 1,024 files.
  command: '{{range $i, $pid := .PIDs}}{{if $i}}; {{end}}prlimit --pid {{$pid}} --nofile={{$.Raised}}:{{$.RaisedHardLimit}}{{end}}'
  undo: '{{range $i, $pid := .PIDs}}{{if $i}}; {{end}}prlimit --pid {{$pid}} --nofile={{$.Size}}:{{$.HardLimit}}{{end}}'
fix/open-files:
  text: >-
    If the count only grows, close what leaks. Otherwise raise the limit with
    {{if .Container}}the container's --ulimit nofile{{else if .Unit}}LimitNOFILE in {{.Unit}}{{else}}ulimit -n, where the program is started{{end}}.
  snippet: '{{if and .Unit (not .Container)}}LimitNOFILE={{.Raised}}{{end}}'

label/listener-in-range: { text: Listener in the port range }
summary/listener-in-range:
  headline: A listener is at risk
  text: >-
    {{count .Held "listening port"}} in the ephemeral range, not reserved: {{.Ports}}.
    While a service restarts, an outgoing connection can take its port.
fix/listener-in-range:
  text: Move the service outside {{.Range.Low}}-{{.Range.High}}, or reserve its port{{.Inside}}.
  snippet: '{{.Enter}}sysctl -w net.ipv4.ip_local_reserved_ports={{.WiderReserved}}'

label/probe-failed: { text: Failed probe }
summary/probe-failed:
  headline: A probe is failing
  text: 'The probe {{.Who}} of {{.Destination}} failed: {{.Result}}.'
fix/probe-failed:
  text: Check that the service is up, and that a route leads to it.
fix/probe-failed/refused:
  text: Nothing listens on that port, or a firewall rejects it. Check that the service is up, and on that address.
fix/probe-failed/timed-out:
  text: Its SYN got no answer. Look for a firewall, a NAT that is out of ports, a full accept queue, or a host that is down.
fix/probe-failed/name-not-found:
  text: Check the name, and this host's resolver.
fix/probe-failed/no-local-port:
  text: This host had no port or source address for it. See the findings of its pools.
