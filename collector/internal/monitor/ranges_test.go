package monitor

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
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

func TestARangeThatHasEmptiedStillNamesWhoFilledIt(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.options.Thorough = true
		h.Check(h.monitor.options.PortRanges.Set("udp/20000-20019"))
		bound := h.bindEach(unix.SOCK_DGRAM, "0.0.0.0", 20000, 20019)
		h.only("port-range", report.Critical)
		for _, socket := range bound {
			socket.Close()
		}
		h.mentions(h.only("port-range", report.Critical).Summary, "monitor.test was using up", "20 were in use")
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

// search tries each port until it gets one, as a program with a range of its own does.
func (h *host) search(kind int, address string, ports ...int) (found bool) {
	for _, port := range ports {
		local := netip.MustParseAddrPort(fmt.Sprint(address, ":", port))
		socket, err := blocking.Open(kind, local.Addr())
		h.Check(err)
		err = socket.Bind(local)
		if socket.Close(); err == nil {
			return true
		}
	}
	return false
}

func upTo(low, high int) (ports []int) {
	for port := low; port <= high; port++ {
		ports = append(ports, port)
	}
	return ports
}

func TestASearchThatFindsNoPortNeedsNoFlag(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.options.SingleWatch = true // which waits until a search has surely ended
		h.bindEach(unix.SOCK_DGRAM, "[::1]", 20000, 20049)
		h.search(unix.SOCK_DGRAM, "[::1]", upTo(20000, 20049)...)
		f := h.only("failed-binds", report.Critical)
		h.mentions(f.Summary, "monitor.test", "UDP ports 20000-20049 of [::1]")
		if evidence(f, "failed_searches") != 1 || *f.Processes[0].PID != os.Getpid() {
			h.Errorf("the finding is %+v", f)
		}
		h.expectRecovery()

		// The hooks now count the first search too. Each of these two ends where the next begins.
		h.search(unix.SOCK_DGRAM, "[::1]", slices.Concat(upTo(20000, 20049), upTo(20000, 20049), upTo(20000, 20050))...)
		if again := h.only("failed-binds", report.Critical); again.Subject != f.Subject || evidence(again, "failed_searches") != 2 {
			h.Errorf("it came back as %+v", again)
		}
	})
}

func TestASearchThatSucceedsAndARestartRaiseNothing(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.options.SingleWatch = true
		for _, address := range []string{"127.0.0.1", "127.0.0.2", "127.0.0.3", "[::1]"} {
			h.bindEach(unix.SOCK_STREAM, address, 20000, 20049)
		}
		for _, port := range []int{80, 443, 8080, 8443} {
			h.Listen(fmt.Sprint("127.0.0.4:", port))
		}
		if !h.search(unix.SOCK_STREAM, "127.0.0.1", upTo(20000, 20050)...) || !h.search(unix.SOCK_STREAM, "[::1]", upTo(20000, 20050)...) {
			h.Fatal("the searches failed")
		}
		h.search(unix.SOCK_STREAM, "127.0.0.2", append(upTo(20000, 20049), 0)...)
		h.search(unix.SOCK_STREAM, "127.0.0.3", slices.Repeat([]int{20000}, 100)...)
		h.search(unix.SOCK_STREAM, "127.0.0.4", slices.Repeat([]int{80, 443, 8080, 8443}, 5)...)
		h.staysOK()
	})
}

func TestAFullRangeAndItsFailedSearchesAreOneFinding(t *testing.T) {
	onHost(t, func(h *host) {
		h.Check(h.monitor.options.PortRanges.Set("tcp/20000-20049"))
		h.bindEach(unix.SOCK_STREAM, "127.0.0.1", 20000, 20049)
		h.search(unix.SOCK_STREAM, "127.0.0.1", slices.Concat(upTo(20000, 20049), upTo(20000, 20050))...)
		h.only("port-range", report.Critical)
	})
}

func TestTimeWaitTakesAPortOfARangeOnlyWithoutReuseAddress(t *testing.T) {
	onHost(t, func(h *host) {
		h.Check(h.monitor.options.PortRanges.Set("tcp/20000-20049"))
		server := h.Listen("127.0.0.1:80")
		churn := func(address string, options ...blocking.Option) {
			for port := 20000; port < 20050; port++ {
				nstest.TimeWait(server.HoldFrom(fmt.Sprint(address, ":", port), 1, options...))
			}
		}
		churn("127.0.0.8", blocking.ReuseAddress)
		h.staysOK()
		h.Bind(unix.SOCK_STREAM, "127.0.0.8:20000", blocking.ReuseAddress)
		churn("127.0.0.9")
		h.mentions(h.only("port-range", report.Critical).Fix, "SO_REUSEADDR")
	})
}

func TestAServiceThatRetriesItsFixedPortsRaisesNothing(t *testing.T) {
	onHost(t, func(h *host) {
		predecessor := h.bindEach(unix.SOCK_STREAM, "127.0.0.1", 8080, 8084)
		h.search(unix.SOCK_STREAM, "127.0.0.1", slices.Repeat(upTo(8080, 8084), 3)...)
		h.staysOK()
		for _, socket := range predecessor {
			socket.Close()
		}
		h.bindEach(unix.SOCK_STREAM, "127.0.0.1", 8080, 8084)

		scattered := []int{1883, 4369, 5672, 8883, 15672, 15692, 25672, 61613}
		for _, port := range scattered {
			h.bindEach(unix.SOCK_DGRAM, "0.0.0.0", port, port)
		}
		h.search(unix.SOCK_DGRAM, "127.0.0.2", slices.Repeat(scattered, 3)...)
		h.search(unix.SOCK_DGRAM, "127.0.0.3", scattered...)
		h.monitor.options.SingleWatch = true
		h.staysOK()

		// As few picks are a search where the ports between them are taken too.
		h.bindEach(unix.SOCK_DGRAM, "127.0.0.4", 20000, 20299)
		h.search(unix.SOCK_DGRAM, "127.0.0.4", 20140, 20003, 20290, 20077, 20201, 20018, 20166, 20251, 20111)
		h.only("failed-binds", report.Critical)
	})
}
