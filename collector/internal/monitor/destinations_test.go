package monitor

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestARetryStormIsNamedAmongAHundredHealthyDestinations(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		for port := range 100 {
			h.Listen(fmt.Sprint("127.0.0.1:", 1000+port)).Hold(3)
		}
		calm := h.staysOK()
		if text, _ := json.Marshal(calm.Destinations); len(calm.Destinations) != busiestListed || calm.DestinationsOmitted != 100-busiestListed || len(text) > 6000 {
			h.fail(calm, "a calm report lists the busiest, in %d bytes", len(text))
		}

		h.call("127.0.0.1:26257", 2000, unix.ECONNREFUSED)
		r := h.next()
		f := h.within(r, "connect-refused", report.Warning)
		h.mentions(f.Summary, "127.0.0.1:26257", "2,000 connects", "nothing listens", "no pause")
		if f.Subject != "host/destination/127.0.0.1:26257" || f.Destination != "127.0.0.1:26257" || f.FailedConnects != 2000 ||
			*f.Processes[0].PID != os.Getpid() || f.Relief != nil || len(r.Findings) != 1 {
			h.fail(r, "wrong finding")
		}
		if d := r.Destinations[0]; d.Subject != f.Subject || d.Severity != report.Warning || d.Connects.Refused != 2000 {
			h.fail(r, "it must head the list")
		}

		h.call("127.0.0.1:26257", 30, unix.ECONNREFUSED)
		if f := h.only("connect-refused", report.Warning); strings.Contains(f.Summary, "no pause") {
			h.Error("three a second is a retry with a pause")
		}
	})
}

func TestARollingRestartAScannerAndAFallbackStayOK(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		far := h.FarNetwork()
		far.Delay("198.18.0.9", nstest.Dark)
		h.Listen("127.0.0.1:5432")
		for round := range 6 {
			backend := fmt.Sprintf("127.0.0.%d:80", 2+round)
			server := h.Listen(backend)
			h.call(backend, 30, nil)
			server.Listener.Close()
			h.call(backend, 4, unix.ECONNREFUSED)
			h.staysOK()
			h.Listen(backend)
			h.call(backend, 30, nil)

			var dead []string
			for port := range 100 {
				h.call(fmt.Sprint("198.18.0.8:", 1000+100*round+port), 1, unix.ECONNREFUSED)
				h.call(fmt.Sprintf("203.0.113.%d:%d", port+1, 80+round), 1, unix.ENETUNREACH)
				dead = append(dead, fmt.Sprint("198.18.0.9:", 1000+100*round+port))

				h.call("[::1]:5432", 1, unix.ECONNREFUSED)
				h.call("127.0.0.1:5432", 1, nil)
			}
			h.giveUp(1, dead...)
			h.mentions(h.within(h.staysOK(), "connect-refused", report.OK).Summary, "[::1]:5432", "gets through on another address")
		}

		// Another program has only the address that fails.
		h.Check(os.WriteFile("/proc/self/comm", []byte("stubborn"), 0))
		h.call("[::1]:5432", 25, unix.ECONNREFUSED)
		if f := h.only("connect-refused", report.Warning); len(f.Processes) != 1 || f.FailedConnects != 25 {
			h.Errorf("%+v", f)
		}
	})
}

func TestTwoBackendsDownKeepTheirSubjectsAsTheCausesChange(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		const first, second = "198.18.0.2:5432", "198.18.0.3:443"
		far := h.FarNetwork()
		far.Delay("198.18.0.3", nstest.Dark)
		h.callAtOnce(first, 30)
		h.giveUp(30, second)
		r := h.next()
		refused, dark := h.within(r, "connect-refused", report.Warning), h.within(r, "syn-unanswered", report.Warning)
		h.mentions(dark.Summary, second, "gave up on 30 within half a second")
		if refused.Subject == dark.Subject || len(r.Findings) != 2 {
			h.fail(r, "want one finding for each")
		}

		far.Delay("198.18.0.2", nstest.Dark)
		far.Delay("198.18.0.3", 0)
		h.giveUp(5, first)
		h.callAtOnce(second, 5)
		r = h.next()
		if h.within(r, "syn-unanswered", report.Warning).Subject != refused.Subject || h.within(r, "connect-refused", report.Warning).Subject != dark.Subject {
			h.fail(r, "the subjects must stay")
		}
	})
}

func TestAnOutageOutlastsARestartAndAClientThatBacksOff(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		const db = "127.0.0.1:5432"
		h.monitor.options.StateDir = h.stateDir()
		server := h.Listen(db)
		h.call(db, 20, nil)
		h.staysOK()
		server.Listener.Close()
		h.restart()
		for range 3 {
			h.call(db, 25, unix.ECONNREFUSED)
			h.only("connect-refused", report.Warning)
		}
		h.restart()
		h.call(db, 25, unix.ECONNREFUSED)
		h.mentions(h.only("connect-refused", report.Critical).Summary, "It worked before")

		for _, pause := range []time.Duration{time.Minute, 4 * time.Minute, 8 * time.Minute, 16 * time.Minute, 32 * time.Minute} {
			h.clock = h.clock.Add(pause)
			h.only("connect-refused", report.Critical)
			h.call(db, 1, unix.ECONNREFUSED)
			h.only("connect-refused", report.Critical)
		}
		h.restart()
		if f := h.only("connect-refused", report.Critical); f.Processes[0].Name == "" {
			h.Error("the restart lost the caller")
		}

		h.Listen(db)
		h.call(db, 1, nil)
		h.only("connect-refused", report.Critical)
		h.expectCalm()
	})
}

func TestASlowHandshakeIsNeverLearntButAFarDestinationIsUsual(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		const near, distant = "198.18.0.2:80", "198.18.0.3:80"
		h.monitor.options.StateDir = h.stateDir()
		far := h.FarNetwork()
		far.Listen(near)
		far.Listen(distant)
		far.Delay("198.18.0.3", 150*time.Millisecond)
		for range 2 {
			h.call(near, 25, nil)
			h.callAtOnce(distant, 25)
			h.staysOK()
		}

		far.Delay("198.18.0.2", 300*time.Millisecond)
		for round := range 3 {
			h.callAtOnce(near, 25)
			f := h.only("slow-handshake", report.Warning)
			if now, usual := evidence(f, "handshake_ms"), evidence(f, "usual_handshake_ms"); f.Destination != near || now < 300 || usual > 50 || usual == 0 {
				h.Errorf("%+v", f)
			}
			if h.clock = h.clock.Add(4 * time.Minute); round == 0 {
				h.restart()
			}
		}
		far.Delay("198.18.0.2", 0)
		h.call(near, 25, nil)
		h.expectCalm()
	})
}

func TestNoSourceAddressIsNotAboutPorts(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.Sysctl("net.ipv6.conf.all.disable_ipv6", "1")
		h.Listen("127.0.0.1:81")
		h.call("[::1]:81", 50, unix.EADDRNOTAVAIL)
		h.call("127.0.0.1:81", 50, nil)
		h.mentions(h.within(h.staysOK(), "no-source-address", report.OK).Summary, "[::1]:81", "IPv6", "not about ports", "another address")

		h.call("[::1]:82", 50, unix.EADDRNOTAVAIL)
		if f := h.only("no-source-address", report.Warning); f.Ignore != "--ignore '[::1]:82'" || f.Relief != nil {
			h.Errorf("%+v", f)
		}
	})
}

func TestAnUnreachableAndAForbiddenDestination(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.Filter("tcp dport 80 reject with icmp type host-unreachable")
		// On loopback only the answer to the second SYN ends a connect, so each takes a second.
		var calls sync.WaitGroup
		for range 20 {
			calls.Go(func() { blocking.Dial(netip.MustParseAddrPort("127.0.0.2:80")) })
		}
		calls.Wait()
		h.only("unreachable", report.Warning)
		h.shell("ip route add prohibit 203.0.113.0/24")
		h.call("203.0.113.1:80", 20, unix.EACCES)
		if r := h.next(); len(alarms(r)) != 2 || h.listed(r, "203.0.113.1:80").Severity != report.Warning {
			h.fail(r, "any error counts")
		}
	})
}

func TestConnectsThatAreClosedAtOnceCountOnlyIfNoneGetsThrough(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		far := h.FarNetwork()
		far.Listen("198.18.0.2:80")
		far.Delay("198.18.0.2", 20*time.Millisecond)
		h.callAtOnce("198.18.0.2:80", 25)
		for range 25 {
			h.Begin("198.18.0.2:80").Reset()
		}
		h.staysOK()

		h.Filter("tcp dport 81 reject with icmp type port-unreachable")
		for range 25 {
			h.Begin("127.0.0.1:81").Reset()
		}
		if r := h.next(); len(alarms(r)) != 1 || r.Findings[0].Destination != "127.0.0.1:81" {
			h.fail(r, "a firewall rejects them all")
		}
	})
}

func TestAClashNamesTheTupleAndItsHolder(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		// A fixed source port is fine while each connection ends before the next.
		for range 25 {
			nstest.Release(server.HoldFrom("127.0.0.1:7000", 1, blocking.ReuseAddress))
		}
		h.expectCalm()

		held := server.HoldFrom("127.0.0.1:7000", 1, blocking.ReuseAddress)
		clash := func() {
			for range 20 {
				socket := h.Bind(unix.SOCK_STREAM, "127.0.0.1:7000", blocking.ReuseAddress)
				if err := socket.Connect(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
					h.Fatal(err)
				}
				socket.Close()
			}
		}
		h.Sysctl("net.ipv4.tcp_timestamps", "0")
		clash()
		h.mentions(h.only("source-port-clash", report.Warning).Summary, "127.0.0.1:7000 → 127.0.0.1:80", "still holds it, in ESTABLISHED")
		nstest.Release(held)
		nstest.TimeWait(server.HoldFrom("127.0.0.1:7000", 1, blocking.ReuseAddress))
		clash()
		h.mentions(h.only("source-port-clash", report.Warning).Summary, "holds it in TIME_WAIT")
	})
}

func TestASocketConnectedToItself(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.PortRange(40000, 40009)
		address := netip.MustParseAddrPort("127.0.0.1:40004")
		var socket blocking.Socket
		nstest.Eventually(h, "it connects to itself", func() bool {
			var err error
			socket, err = blocking.Dial(address)
			return err == nil
		})
		h.PortRange(40000, 59999)
		h.clock = h.clock.Add(time.Hour)
		h.next()
		h.clock = h.clock.Add(time.Hour)
		f := h.only("self-connect", report.Warning)
		h.mentions(f.Summary, "can't start again on port 40004")
		h.blamesThisProcess(f, 1)

		socket.Reset()
		h.shell(f.FixSnippet)
		h.Listen(address.String()).Hold(1)
		h.expectCalm()
	})
}

func TestAQuietContainerThatWaitsOnADarkDestination(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		g := h.addGuest("app", "")
		g.inside(func() {
			h.PortRange(10000, 59999)
			dropAll := []unix.SockFilter{{Code: unix.BPF_RET | unix.BPF_K}}
			h.Check(unix.SetsockoptSockFprog(int(g.server.Listener), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: 1, Filter: &dropAll[0]}))
			h.knock(g.server, 25)
		})
		nstest.Eventually(h, "the SYNs are sent again", func() bool {
			h.monitor.Sample()
			return h.monitor.Peek().Severity == report.Warning
		})
		if f := h.only("syn-unanswered", report.Warning); f.Subject != "app/destination/127.0.0.1:80" {
			h.Errorf("%+v", f)
		}
	})
}

func TestWhatIsIgnoredIsStillCounted(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.Check(h.monitor.names.List.Set("cache=127.0.0.5"))
		for i, rule := range []string{"127.0.0.1:81", "127.0.0.2", "127.0.0.0/24", "process=monitor.test", "destination=cache", "namespace=host", ":81"} {
			address := fmt.Sprintf("127.0.0.%d:81", i+1)
			h.Check(h.monitor.options.Ignore.Replace([]string{rule}))
			h.call(address, 25, unix.ECONNREFUSED)
			r := h.staysOK()
			if d := h.listed(r, address); !d.Ignored || d.Connects.Refused != 25 || r.Connects.Refused != 25 || len(r.Findings) > 0 {
				h.fail(r, "with %s", rule)
			}
		}

		h.monitor.options.StateDir = h.stateDir()
		h.Check(h.monitor.options.Ignore.Replace([]string{"127.0.0.1:82", "127.0.1.0/24", "process=other", "namespace=other"}))
		h.call("127.0.0.1:81", 25, unix.ECONNREFUSED)
		h.Check(h.monitor.options.Ignore.Set(strings.TrimPrefix(h.only("connect-refused", report.Warning).Ignore, "--ignore ")))
		h.restart()
		h.call("127.0.0.1:81", 25, unix.ECONNREFUSED)
		h.staysOK()
	})
}

func TestTooManyDestinationsAreAGapThatHidesNoFailure(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		server := h.Listen("0.0.0.0:80")
		for n := range 6000 {
			h.call(fmt.Sprintf("127.1.%d.%d:80", n/250, 1+n%250), 1, nil)
			accepted, _ := server.Listener.Accept()
			accepted.Close()
		}
		h.call("127.0.0.1:81", 25, unix.ECONNREFUSED)
		r := h.next()
		if gap := r.Coverage["destinations"]; gap.OK || !strings.Contains(gap.Reason, "No failure") || h.within(r, "connect-refused", report.Warning).FailedConnects != 25 {
			h.fail(r, "want a gap and a finding")
		}

		for n := range 300 {
			h.call(fmt.Sprint("127.0.0.1:", 1000+n), 20, unix.ECONNREFUSED)
		}
		r = h.next()
		if text, _ := json.Marshal(r); !r.Coverage["destinations"].OK || len(r.Findings)+r.FindingsOmitted != 301 || len(r.Destinations) != report.MaxDestinations || len(text) > 256<<10 {
			h.Errorf("%d findings and %d omitted, in %d bytes", len(r.Findings), r.FindingsOmitted, len(text))
		}
	})
}
