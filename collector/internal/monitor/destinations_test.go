package monitor

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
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

func TestALostRouteIsOneFinding(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.call("203.0.113.1:80", 25, unix.ENETUNREACH)
		h.mentions(h.only("no-route", report.Warning).Summary, "no route to 203.0.113.1:80")
		h.clock = h.clock.Add(10 * time.Minute)
		h.expectCalm()

		far := h.FarNetwork()
		callAll := func(want error) {
			for n := range 30 {
				h.call(fmt.Sprintf("198.18.0.%d:80", n+2), 21, want)
			}
		}
		h.Listen("0.0.0.0:80")
		callAll(nil)
		h.staysOK()
		h.shell("ip route del 198.18.0.0/24")
		h.monitor.SetProbes([]report.Probe{{Name: "web", Target: "198.18.0.200:80", Result: "unreachable"}})
		callAll(unix.ENETUNREACH)
		if f := h.only("no-route", report.Warning); f.Subject != "host/routes/ipv4" || len(f.Affects) != 31 || f.Destination != "" || f.FailedConnects != 630 {
			h.Errorf("%+v", f)
		}

		h.shell("ip route add 198.18.0.0/24 dev far")
		h.monitor.SetProbes(nil)
		callAll(nil)
		for range 5 {
			h.only("no-route", report.Warning)
		}
		h.expectCalm()

		var all []string
		for n := range 30 {
			far.Delay(fmt.Sprint("198.18.0.", n+2), nstest.Dark)
			all = append(all, fmt.Sprintf("198.18.0.%d:80", n+2))
		}
		h.giveUp(21, all...)
		if f := h.only("network-down", report.Warning); len(f.Affects) != 30 {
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

func TestAFullAcceptQueueIsTheOnlyFinding(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.FarNetwork().Delay("198.18.0.2", nstest.Dark)
		server := h.Listen("0.0.0.0:80")
		h.Check(unix.Listen(int(server.Listener), 0))
		h.call("127.0.0.1:80", 1, nil)
		h.giveUp(25, "127.0.0.1:80", "127.0.0.2:80", "198.18.1.1:80")
		h.monitor.SetProbes([]report.Probe{{Name: "web", Target: "127.0.0.1:80", Result: "timed-out"}})
		if f := h.only("accept-queue", report.Warning); len(f.Affects) != 3 || f.FailedConnects != 75 {
			h.Errorf("%+v", f)
		}

		// The same port on another host is another trouble.
		h.giveUp(25, "198.18.0.2:80")
		r := h.next()
		if h.within(r, "syn-unanswered", report.Warning).Destination != "198.18.0.2:80" || len(r.Findings) != 2 {
			h.fail(r, "want two findings")
		}

		h.Check(unix.Listen(int(server.Listener), 100))
		h.monitor.SetProbes(nil)
		for range 15 {
			if r = h.next(); len(alarms(r)) > 2 {
				h.fail(r, "the victims must not outlast the cause")
			}
		}
		if len(alarms(r)) != 1 {
			h.fail(r, "only the other host is left")
		}
	})
}

func TestAListenerThatFillsInBurstsKeepsOneSubject(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		h.Check(unix.Listen(int(server.Listener), 0))
		for range 3 {
			h.call("127.0.0.1:80", 1, nil)
			h.giveUp(2, "127.0.0.1:80")
			full := h.only("accept-queue", report.Warning)
			_, err := server.Listener.Accept()
			h.Check(err)
			if drained := h.only("accept-queue", report.Warning); drained.Subject != full.Subject || !strings.Contains(drained.Summary, "was slow") {
				h.Errorf("%+v", drained)
			}
		}
		h.expectCalm()
	})
}

func TestAProbeAndItsDestinationAreOneFinding(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		h.monitor.SetProbes([]report.Probe{{Name: "db", Target: "127.0.0.1:5432", Result: "refused"}})
		probed := h.only("probe-failed", report.Warning)
		h.call("127.0.0.1:5432", 25, unix.ECONNREFUSED)
		if f := h.only("connect-refused", report.Warning); f.Subject != probed.Subject || f.SubjectName != "db (127.0.0.1:5432)" {
			h.Errorf("%+v", f)
		}
	})
}

func TestAHungBackendIsNamedBeforeItsClient(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.FarNetwork().Listen("198.18.0.2:80")
		held := server.Hold(190)
		say := func(from func(nstest.Connection) blocking.Socket) {
			for _, c := range held {
				unix.Write(int(from(c)), []byte("hello"))
			}
			time.Sleep(longWait + 50*time.Millisecond)
		}
		client, backend := func(c nstest.Connection) blocking.Socket { return c.Client }, func(c nstest.Connection) blocking.Socket { return c.Server }
		blamesClient := func() {
			if f := h.only("many-connections", report.Critical); !strings.HasPrefix(f.Summary, "monitor.test holds") {
				h.Error(f.Summary)
			}
		}
		blamesClient()
		say(client)
		if f := h.only("many-connections", report.Critical); !strings.HasPrefix(f.Summary, "198.18.0.2:80 is not replying: 190 connections from monitor.test") || f.Relief == nil {
			h.Errorf("%+v", f)
		}
		say(backend)
		blamesClient()
	})
}

func TestABackendThatStopsAcceptingIsNamedBeforeItsClient(t *testing.T) {
	onHost(t, func(h *host) {
		h.Await(h.knock(h.Listen("127.0.0.1:80"), 190)...)
		h.mentions(h.only("many-connections", report.Critical).Summary, "127.0.0.1:80, which monitor.test serves, is not accepting: 190")
	})
}

func TestAPoolFullOfUnansweredConnectsBelongsToItsDestination(t *testing.T) {
	onHost(t, func(h *host) {
		far := h.FarNetwork()
		far.Delay("198.18.0.2", nstest.Dark)
		h.knock(far.Listen("198.18.0.2:80"), 190)
		nstest.Eventually(h, "the SYNs are sent again", func() bool {
			h.monitor.Sample()
			return h.monitor.Peek().Findings[0].Code == "syn-unanswered"
		})
		if f := h.only("syn-unanswered", report.Critical); !slices.Equal(f.Affects, []string{"host/tcp/connect/198.18.1.1/198.18.0.2:80"}) {
			h.Errorf("%+v", f)
		}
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

func TestADestinationHasItsNameEverywhere(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.names.HostsFile = h.writeConfig("127.0.0.2 db.internal db\n")
		server := h.Listen("127.0.0.2:5432")
		server.Hold(190)
		h.call("127.0.0.2:5433", 25, unix.ECONNREFUSED)
		r := h.next()
		full, refused := h.within(r, "many-connections", report.Critical), h.within(r, "connect-refused", report.Warning)
		h.mentions(full.Summary, "db.internal (127.0.0.2:5432)")
		h.mentions(refused.Summary, "db.internal (127.0.0.2:5433)")
		if full.SubjectName != "db.internal (127.0.0.2:5432)" || r.Pools[0].DestinationName != "db.internal" || r.Destinations[0].Name != "db.internal" {
			h.fail(r, "a name is missing")
		}
	})
}

func TestTheBackendBehindDNATIsNamed(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		const service = "198.18.0.100:80"
		far := h.FarNetwork()
		far.Listen("198.18.0.2:8080")
		stopped := far.Listen("198.18.0.3:8080")
		h.Check(h.monitor.names.List.Set("pod-b=198.18.0.3"))
		h.Exec("nft", `add table ip n; add chain ip n out { type nat hook output priority -100; };
			add rule ip n out ip daddr 198.18.0.100 tcp dport 80 dnat to numgen inc mod 2 map { 0 : 198.18.0.2, 1 : 198.18.0.3 } : 8080`)
		h.callAtOnce(service, 10)
		if d := h.listed(h.staysOK(), service); !slices.Equal(d.Backends, []string{"198.18.0.2:8080", "pod-b (198.18.0.3:8080)"}) {
			h.Errorf("%+v", d)
		}

		stopped.Listener.Close()
		nstest.Eventually(h, "the backend that refuses is named", func() bool {
			h.callAtOnce(service, 50)
			return strings.Contains(h.only("connect-refused", report.Warning).Summary, "the connects to pod-b (198.18.0.3:8080) fail")
		})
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
