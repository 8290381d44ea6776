package monitor

import (
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nat"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// A gateway has no sockets of its own. It translates what goes from subnet 1 to a server on subnet 2.
type gateway struct {
	*host
	inside *nstest.Peer
	server *nstest.Server
	port   int
}

func onGateway(t *testing.T, rule string, body func(*gateway)) {
	onHost(t, func(h *host) {
		g := &gateway{host: h, inside: h.Peer(1), server: h.Peer(2).Listen("10.9.2.2:443"), port: 2000}
		h.translate(rule)
		body(g)
	})
}

func (h *host) translate(rule string) {
	h.Exec("nft", "table inet nat { chain out { type nat hook postrouting priority 100; "+rule+"; }; }")
}

const hundredPorts = "meta l4proto { tcp, udp } masquerade to :50000-50099"

// open returns the flows that got through.
func (g *gateway) open(kind int, from string, count int) (passed []blocking.Socket) {
	for range count {
		g.port++
		if client := g.inside.Open(kind, fmt.Sprint(from, ":", g.port)); g.Passes(client, g.server.Address) {
			passed = append(passed, client)
		}
	}
	return passed
}

func (g *gateway) churn(count int) {
	for _, client := range g.open(unix.SOCK_STREAM, "10.9.1.2", count) {
		accepted, err := g.server.Listener.Accept()
		g.Check(err)
		nstest.TimeWait([]nstest.Connection{{Client: client, Server: accepted}})
	}
}

func (h *host) poolOfKind(r report.Report, kind string) report.Pool {
	h.Helper()
	i := slices.IndexFunc(r.Pools, func(p report.Pool) bool { return p.Kind == kind })
	if i < 0 {
		h.fail(r, "no %s pool", kind)
	}
	return r.Pools[i]
}

func (h *host) expectRecovery() {
	h.Helper()
	h.next()
	h.clock = h.clock.Add(time.Minute)
	h.next()
	h.clock = h.clock.Add(time.Minute)
	h.staysOK()
}

func TestANATWarnsThenDropsAndItsReliefWorks(t *testing.T) {
	onGateway(t, hundredPorts, func(g *gateway) {
		g.open(unix.SOCK_STREAM, "10.9.1.3", 10)
		g.open(unix.SOCK_STREAM, "10.9.1.2", 50)
		pool := g.poolOfKind(g.staysOK(), "nat")
		if pool.Free != 40 || pool.Size != 100 || pool.FreeFast != nil || !pool.Exact || pool.ID != "host/tcp/nat/10.9.2.1/10.9.2.2:443" {
			g.Errorf("the pool is %+v", pool)
		}
		g.staysOK()
		g.open(unix.SOCK_STREAM, "10.9.1.2", 15)
		warning := g.only("nat-ports", report.Warning)
		g.mentions(warning.Summary, "25 of 100 ports left", "10.9.1.2 holds 65")
		g.next()

		g.open(unix.SOCK_STREAM, "10.9.1.2", 28)
		r := g.next()
		full := g.within(r, "nat-ports", report.Critical)
		if len(r.Findings) != 1 || full.Subject != warning.Subject || evidence(full, "nat_drops") != 3 || full.Headline != "NAT drops connections" {
			g.fail(r, "want one finding, with three drops")
		}

		g.shell(full.ReliefCommand)
		if passed := len(g.open(unix.SOCK_STREAM, "10.9.1.2", 20)) + len(g.open(unix.SOCK_STREAM, "10.9.1.3", 20)); passed != 40 {
			g.Errorf("after the relief, %d of 40 got through", passed)
		}
		g.mentions(g.only("nat-ports", report.Critical).Summary, "was short of ports", "of 64,512")
		g.expectRecovery()

		g.shell(full.ReliefUndo)
		g.open(unix.SOCK_STREAM, "10.9.1.2", 1)
		if again := g.only("nat-ports", report.Critical); again.Subject != full.Subject {
			g.Errorf("it came back as %s", again.Subject)
		}
	})
}

func TestASecondAddressDoublesANATAndIsOneFinding(t *testing.T) {
	onGateway(t, hundredPorts, func(g *gateway) {
		g.open(unix.SOCK_STREAM, "10.9.1.2", 100)
		full := g.only("nat-ports", report.Critical)
		g.Exec("ip", "address", "add", "10.9.2.9/24", "dev", "to2")
		rule := strings.ReplaceAll(full.FixSnippet[strings.Index(full.FixSnippet, "\n")+1:], "SECOND_ADDRESS", "10.9.2.9")
		g.Exec("nft", "insert rule inet nat out "+rule+" : 50000-50199")
		if passed := len(g.open(unix.SOCK_STREAM, "10.9.1.2", 40)); passed != 40 {
			g.Errorf("%d of 40 got through", passed)
		}
		g.next()
		g.open(unix.SOCK_STREAM, "10.9.1.2", 360)
		if both := g.only("nat-ports", report.Critical); len(both.Affects) != 2 || both.Subject != full.Subject {
			g.Errorf("%s affects %v", both.Subject, both.Affects)
		}
	})
}

func TestAShorterTimeoutRelievesANATOfFinishedFlows(t *testing.T) {
	// Privileged ports have no wider range to go to.
	onGateway(t, "meta l4proto { tcp, udp } masquerade to :900-939", func(g *gateway) {
		g.churn(38)
		g.open(unix.SOCK_DGRAM, "10.9.1.2", 38)
		r := g.next()
		if len(r.Findings) != 2 || r.Findings[1].Severity != report.Critical || r.Pools[0].Held["time_wait"] != 38 {
			g.fail(r, "want TCP and UDP critical")
		}
		for _, f := range r.Findings {
			g.shell(f.ReliefCommand)
		}
		g.Exec("conntrack", "--flush")
		g.churn(1)
		g.open(unix.SOCK_DGRAM, "10.9.1.2", 1)
		for protocol, longest := range map[string]int{"tcp": 30, "udp": 10} {
			var seconds int
			listing := g.Exec("sh", "-c", "conntrack -L -p "+protocol+" 2>/dev/null")
			if _, err := fmt.Sscan(listing, new(string), new(int), &seconds); err != nil || seconds > longest {
				g.Errorf("a finished flow stays for too long: %s", listing)
			}
		}
		g.expectRecovery()
	})
}

func TestALeakThroughANATIsForecast(t *testing.T) {
	onGateway(t, "meta l4proto tcp masquerade to :50000-50119", func(g *gateway) {
		for range 6 {
			g.open(unix.SOCK_STREAM, "10.9.1.2", 5)
			g.clock = g.clock.Add(time.Minute - g.monitor.Pause())
			g.next()
		}
		r := g.monitor.Peek()
		ahead := g.poolOfKind(r, "nat").Forecast
		if f := g.within(r, "nat-ports", report.Warning); ahead == nil || *ahead.EmptyInS != 18*60 || f.Expected.Text != "Ports run low" {
			g.fail(r, "want none left in 18 minutes")
		}
	})
}

func TestFailedInsertsAreNotLaidToANATWithRoom(t *testing.T) {
	// The second flow to a rule's only port fails its insert, as a race does.
	onGateway(t, "udp dport 443 masquerade to :5060; "+hundredPorts, func(g *gateway) {
		g.next()
		g.open(unix.SOCK_STREAM, "10.9.1.2", 50)
		if passed := g.open(unix.SOCK_DGRAM, "10.9.1.2", 3); len(passed) != 1 {
			g.Fatalf("%d passed", len(passed))
		}
		g.within(g.staysOK(), "conntrack", report.OK)
	})
}

// addWiredGuest is a container on a subnet. Its sockets are this process's.
func (h *host) addWiredGuest(name string, subnet int) *guest {
	id := strings.Repeat(fmt.Sprint("d", subnet), 32)
	h.writeFile("/var/lib/docker/containers/"+id+"/config.v2.json", `{"Name": "/`+name+`"}`)
	g := h.addGuest("pause", "docker-"+id+".scope")
	h.Wire(subnet, g.PIDs[0])
	g.inside(func() { h.PortRange(30000, 39999) })
	return g
}

func TestAContainersUnansweredSYNsAndTheFullNATAreOneFinding(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		shop, server := h.addWiredGuest("shop", 1), h.Peer(2).Listen("10.9.2.2:443")
		h.translate(hundredPorts)
		h.next()
		var waiting []blocking.Socket
		shop.inside(func() {
			server.Hold(100)
			for range 30 {
				waiting = append(waiting, h.Begin("10.9.2.2:443"))
			}
		})
		time.Sleep(550 * time.Millisecond) // a connect that waits this long has timed out
		for _, socket := range waiting {
			socket.Close()
		}
		f := h.only("nat-ports", report.Critical)
		h.mentions(f.Summary, "get no answer", " in shop (10.9.1.2) holds 100")
		if f.FailedConnects != 30 || len(f.Processes) == 0 || *f.Processes[0].PID != os.Getpid() || len(f.Affects) != 1 {
			h.Errorf("the finding is %+v", f)
		}
	})
}

func TestAGatewayInAQuietNamespaceIsCounted(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		router, server := h.addWiredGuest("router", 1), h.Listen("10.9.1.1:443")
		router.inside(func() {
			h.PortRange(10000, 60000)
			h.translate("meta l4proto udp snat ip to 10.9.1.3:50000-50009")
			for range 10 {
				client := h.Bind(unix.SOCK_DGRAM, "10.9.1.2:0")
				h.Passes(client, server.Address)
				client.Close()
			}
		})
		if f := h.only("nat-ports", report.Critical); f.Namespace != "router" || !strings.HasPrefix(f.ReliefCommand, "nsenter") {
			h.Errorf("the finding is %+v", f)
		}
	})
}

func TestAStatedNATAddsUpTheHostAndItsContainers(t *testing.T) {
	onHostOfGuests(t, func(h *host) {
		shop, outside := h.addWiredGuest("shop", 1), h.Peer(2)
		far, near, own := outside.Listen("10.9.2.2:443"), outside.Listen("10.9.2.3:443"), h.Listen("10.9.2.1:80")
		h.monitor.options.StatedNAT = nat.Stated{Limit: 64, Exclude: nat.Networks{netip.MustParsePrefix("10.9.2.3/32")}}
		near.Hold(70)
		far.Hold(20)
		outside.Do(func() { own.Hold(70) })
		r := h.staysOK()
		if pool := h.poolOfKind(r, "nat"); pool.Free != 44 || pool.Exact || pool.Source != "*" || r.PoolsOmitted != 0 {
			h.fail(r, "want about 44 left")
		}
		var held []nstest.Connection
		shop.inside(func() { held = far.Hold(50) })
		h.mentions(h.only("stated-nat-ports", report.Critical).Summary, "has reached", "about 0 of 64", "in shop (10.9.1.2) holds 50")
		nstest.Release(held)
		h.expectRecovery()
	})
}

func TestWithoutTheRightOnlyNATIsNotMeasured(t *testing.T) {
	onGateway(t, hundredPorts, func(g *gateway) {
		g.open(unix.SOCK_STREAM, "10.9.1.2", 95)
		r := make(chan report.Report)
		// Capabilities are a thread's own, and a locked thread ends with its goroutine.
		go func() {
			runtime.LockOSThread()
			header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
			unix.Capget(&header, &sets[0])
			sets[0].Effective &^= 1 << unix.CAP_NET_ADMIN
			unix.Capset(&header, &sets[0])
			g.monitor.Sample()
			r <- g.monitor.Report()
		}()
		got := <-r
		if gap := got.Coverage["nat"]; gap.OK || !strings.Contains(gap.Reason, "CAP_NET_ADMIN") || !got.Coverage["pools"].OK {
			g.fail(got, "want a gap in nat alone")
		}
		g.only("nat-ports", report.Critical)
	})
}

func TestDropsAtANATWhoseRuleCannotBeReadAreNotOK(t *testing.T) {
	onGateway(t, "counter", func(g *gateway) {
		nstest.Need(g, "iptables-legacy")
		g.Exec("env", "XTABLES_LOCKFILE="+g.TempDir()+"/lock", "iptables-legacy", "-t", "nat", "-A", "POSTROUTING", "-p", "tcp", "-j", "MASQUERADE", "--to-ports", "50000-50019")
		g.next()
		g.open(unix.SOCK_STREAM, "10.9.1.2", 22)
		g.within(g.staysOK(), "conntrack", report.OK)
		g.open(unix.SOCK_STREAM, "10.9.1.2", 10)
		g.only("conntrack", report.Warning)
		g.open(unix.SOCK_STREAM, "10.9.1.2", 10)
		g.mentions(g.only("conntrack", report.Critical).Summary, "22 times", "holds 20 flows")
		g.expectRecovery()
	})
}
