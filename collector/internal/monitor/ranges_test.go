package monitor

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/report"
)

func (h *host) bindEach(kind int, address string, low, high int) (bound []blocking.Socket) {
	for port := low; port <= high; port++ {
		socket := h.Bind(kind, fmt.Sprint(address, ":", port))
		if bound = append(bound, socket); kind == unix.SOCK_STREAM {
			h.Check(unix.Listen(int(socket), 1)) // before Linux 6.8, one that is only bound doesn't show
		}
	}
	return bound
}

func TestADeclaredRangeIsAPoolOfItsOwn(t *testing.T) {
	onHost(t, func(h *host) {
		h.Check(h.monitor.options.PortRanges.Set("udp/20000-20099"))
		if pool := h.poolOfKind(h.staysOK(), "range"); pool.Free != 100 {
			h.Errorf("unused, it is %+v", pool)
		}
		// Another protocol, and another address, take nothing from it.
		h.bindEach(unix.SOCK_STREAM, "127.0.0.9", 20000, 20099)
		h.bindEach(unix.SOCK_DGRAM, "127.0.0.8", 20000, 20049)
		h.bindEach(unix.SOCK_DGRAM, "127.0.0.9", 20000, 20049)
		h.staysOK()
		h.staysOK()

		more := h.bindEach(unix.SOCK_DGRAM, "0.0.0.0", 20050, 20094)
		f := h.only("port-range", report.Critical)
		h.mentions(f.Summary, "UDP ports 20000-20099", "5 of 100 ports left")
		if len(f.Affects) != 3 || *f.Processes[0].PID != os.Getpid() || f.Relief != nil {
			h.Errorf("the finding is %+v", f)
		}
		for _, socket := range more {
			socket.Close()
		}
		h.expectRecovery()
	})
}

func TestARangeInAContainerWithFewSocketsIsCounted(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		h.Check(h.monitor.options.PortRanges.Set("udp/20000-20019"))
		h.addGuest("rtp", "").inside(func() {
			h.PortRange(30000, 60000)
			h.bindEach(unix.SOCK_DGRAM, "0.0.0.0", 20000, 20019)
		})
		if f := h.only("port-range", report.Critical); f.Namespace == report.HostNamespace {
			h.Errorf("the finding is %+v", f)
		}
	})
}

func TestThePrivilegedPortsNeedNoFlag(t *testing.T) {
	onHost(t, func(h *host) {
		for _, port := range []int{587, 631, 993, 995} {
			h.Listen(fmt.Sprint("127.0.0.1:", port)).Hold(8)
		}
		if r := h.staysOK(); slices.ContainsFunc(r.Pools, func(p report.Pool) bool { return p.Kind == "range" }) {
			h.fail(r, "a mail server's ports are no pool")
		}
		nfs := h.Listen("127.0.0.1:2049")
		for port := 512; port < 1024; port++ {
			if !slices.Contains([]int{587, 631, 993, 995, 1000, 1001}, port) {
				nfs.HoldFrom(fmt.Sprint("127.0.0.1:", port), 1)
			}
		}
		f := h.only("port-range", report.Critical)
		h.mentions(f.Summary+f.Fix, "2 of 512 ports left", "noresvport")
	})
}
