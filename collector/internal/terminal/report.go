package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"portgauge/collector/internal/histogram"
	"portgauge/collector/internal/human"
	"portgauge/collector/internal/report"
)

// shownFindings are explained in full. After that many, the causes repeat.
const shownFindings = 3

// Render gives the verdict, the fullest pools, why and who and what to do, and what wasn't measured.
func Render(r report.Report, colour bool) string {
	p := &page{colour: colour}
	p.hang(strings.ToUpper(string(r.Severity)), colours[r.Severity], len(r.Severity)+2, r.Host+": "+headline(r))
	p.pools(r)
	p.connects(r)
	var explained []report.Finding
	for _, finding := range r.Findings {
		// The victims of one cause share its cures.
		sameCause := func(other report.Finding) bool {
			return other.Code == finding.Code && other.Namespace == finding.Namespace && other.Fix == finding.Fix
		}
		inFull := len(explained) < shownFindings && !slices.ContainsFunc(explained, sameCause)
		p.finding(finding, inFull)
		if inFull {
			explained = append(explained, finding)
		}
	}
	p.gaps(r)
	if r.Severity == report.OK {
		p.WriteString("\n")
		p.hang("", "", 0, `Still seeing "Cannot assign requested address"? It also means that the source address isn't this host's `+
			`(IPv6 turned off, say), or that a program chose its own port and clashed. `+
			`A NAT's ports can't be seen from here: when they run out, connects time out.`)
	}
	return p.String()
}

func headline(r report.Report) string {
	troubled := 0
	for _, pool := range r.Pools {
		if pool.Severity != report.OK {
			troubled++
		}
	}
	switch {
	case troubled > 0:
		return human.Count(troubled, "pool") + " short of ports"
	case r.Pools == nil:
		return "the pools could not be read"
	case r.Severity != report.OK:
		return "no pool is short of ports, but see below"
	}
	return "no pool is short of ports"
}

func (p *page) connects(r report.Report) {
	if r.Connects == nil {
		return
	}
	text := human.Number(r.Connects.Attempted) + " while watching"
	for _, failure := range []struct {
		count uint64
		how   string
	}{{r.Connects.NoPort, "found no port"}, {r.Connects.Refused, "refused"}, {r.Connects.TimedOut, "timed out"}, {r.Connects.Other, "failed otherwise"}} {
		if failure.count > 0 {
			text += ", " + human.Number(failure.count) + " " + failure.how
		}
	}
	p.WriteString("\n")
	p.hang("Connects", bold, labelWidth+2, text)
	timed := func(label string, h *report.Histogram) {
		if h != nil && h.Count > 0 {
			p.hang(label, bold, labelWidth+2, fmt.Sprintf("median %s, p99 %s", human.Duration(histogram.Quantile(*h, 0.5)), human.Duration(histogram.Quantile(*h, 0.99))))
		}
	}
	if r.Latency != nil {
		timed("Port search", r.Latency.Search)
		timed("Handshake", r.Latency.Handshake)
	}
}

func (p *page) finding(f report.Finding, inFull bool) {
	title, severity := f.Code, strings.ToUpper(string(f.Severity))
	if f.Severity == report.OK {
		severity = "ADVICE"
	}
	if f.Namespace != "" && f.Namespace != report.HostNamespace {
		title += " in " + f.Namespace
	}
	p.WriteString("\n")
	p.hang(severity, colours[f.Severity], labelWidth, title)
	p.hang("  Why", bold, labelWidth, f.Summary)
	if !inFull {
		return
	}
	var figures []string
	for _, e := range f.Evidence {
		value := strconv.FormatFloat(e.Value, 'f', -1, 64)
		if whole, err := strconv.Atoi(value); err == nil {
			value = human.Number(whole)
		}
		figures = append(figures, e.Label+": "+value)
	}
	if f.Severity != report.OK && len(figures) > 0 {
		p.hang("  Seen", bold, labelWidth, strings.Join(figures, "; "))
	}
	for i, process := range f.Processes[:min(len(f.Processes), 3)] {
		label := ""
		if i == 0 {
			label = "  Who"
		}
		p.hang(label, bold, labelWidth, describe(process))
	}
	if f.Relief != nil {
		p.hang("  Now", bold, labelWidth, *f.Relief)
		p.command("  Run", f.ReliefCommand)
		p.command("  Undo", f.ReliefUndo)
	}
	p.hang("  Fix", bold, labelWidth, f.Fix)
	p.code("  Like", f.FixSnippet)
	p.hang("  More", bold, labelWidth, "docs/findings.md#"+f.Code)
}

func describe(process report.Process) string {
	parts := []string{process.Name}
	if process.PID != nil {
		parts = append(parts, fmt.Sprint("pid ", *process.PID))
	}
	if in := cmp.Or(process.Container, process.Unit); in != "" {
		parts = append(parts, "in "+in)
	}
	if process.Sockets > 0 {
		parts = append(parts, human.Count(process.Sockets, "socket"))
	}
	if process.Connects > 0 {
		parts = append(parts, human.Count(int(process.Connects), "recent connect"))
	}
	return strings.Join(parts, ", ")
}

var gapNames = map[string]string{
	"exact": "exact counts", "bound_sockets": "idle sockets", "latency": "connects and latency",
	"namespaces": "other namespaces", "conntrack_drops": "conntrack's drops",
}

func (p *page) gaps(r report.Report) {
	heading := "\n" + p.paint(bold, "Not measured") + "\n"
	for _, key := range slices.Sorted(maps.Keys(r.Coverage)) {
		if gap := r.Coverage[key]; !gap.OK {
			p.WriteString(heading)
			heading = ""
			p.hang("  -", "", 4, cmp.Or(gapNames[key], key)+": "+gap.Reason)
		}
	}
}
