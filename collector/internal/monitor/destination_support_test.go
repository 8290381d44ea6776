package monitor

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/report"
)

// onRoomyHost has enough ports that no pool gets in the way.
func onRoomyHost(t *testing.T, body func(*host)) {
	t.Helper()
	onHost(t, func(h *host) {
		h.PortRange(40000, 59999)
		h.next()
		body(h)
	})
}

// call connects, and closes at once. It expects every connect to end with the error, which may be nil.
func (h *host) call(destination string, count int, want error) {
	h.Helper()
	for range count {
		socket, err := blocking.Dial(netip.MustParseAddrPort(destination))
		if !errors.Is(err, want) {
			h.Fatalf("connecting to %s gave %v, want %v", destination, err, want)
		}
		socket.Reset()
	}
}

// callAtOnce starts the connects together, and waits for them all to end.
func (h *host) callAtOnce(destination string, count int) {
	var all []blocking.Socket
	for range count {
		all = append(all, h.Begin(destination))
	}
	h.Await(all...)
	for _, socket := range all {
		socket.Reset()
	}
}

// giveUp starts connects to each destination, and closes them after 30 ms.
func (h *host) giveUp(count int, destinations ...string) {
	var all []blocking.Socket
	for _, destination := range slices.Repeat(destinations, count) {
		all = append(all, h.Begin(destination))
	}
	time.Sleep(30 * time.Millisecond)
	for _, socket := range all {
		socket.Reset()
	}
}

func alarms(r report.Report) []report.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return f.Severity == report.OK })
}

// only returns the next report's one alarm.
func (h *host) only(code string, severity report.Severity) report.Finding {
	h.Helper()
	r := h.next()
	if len(alarms(r)) != 1 {
		h.fail(r, "want only a %s %s", severity, code)
	}
	f := h.within(r, code, severity)
	h.Logf("%s | %s", f.Summary, f.Fix)
	return f
}

func (h *host) staysOK() report.Report {
	h.Helper()
	r := h.next()
	if r.Severity != report.OK {
		h.fail(r, "a false alarm")
	}
	return r
}

func (h *host) listed(r report.Report, address string) report.Destination {
	h.Helper()
	i := slices.IndexFunc(r.Destinations, func(d report.Destination) bool { return d.Address == address })
	if i < 0 {
		h.fail(r, "%s is not listed", address)
	}
	return r.Destinations[i]
}

// restart ends the monitor as kill -9 would, and opens another with the same state folder.
func (h *host) restart() {
	options := h.monitor.options
	h.monitor.options.StateDir = ""
	h.monitor.Close()
	options.StateDir = ""
	m, err := Open(options)
	h.Check(err)
	m.now, m.options.StateDir = h.monitor.now, h.stateDir()
	m.openDestinations()
	h.monitor = m
}

func (h *host) stateDir() string { return filepath.Join(os.Getenv("STATE_DIRECTORY"), "state") }
