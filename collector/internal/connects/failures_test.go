package connects

import (
	"errors"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/link"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/histogram"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func onlyCalls(ns *nstest.Namespace, tally *Tally) *Calls {
	ns.Helper()
	for program, calls := range tally.Programs {
		if len(tally.Programs) == 1 && program.Name == "connects.test" && calls.PID == os.Getpid() && calls.Connects == tally.Connects {
			return calls
		}
		ns.Errorf("%+v: %+v", program, calls)
	}
	ns.Fatalf("%+v is not this program's alone", tally)
	return nil
}

func TestAProgramThatGivesUpWasUnansweredUnlessItDidSoAtOnce(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.Filter("tcp dport 80 drop")
		w := watch(ns)
		const waiting = 1500 // more than fit in the map of attempts
		var sockets []blocking.Socket
		for range waiting {
			sockets = append(sockets, ns.Begin("127.0.0.1:80"))
		}
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: waiting}, waiting, 0)
		time.Sleep(500 * time.Millisecond)
		for _, socket := range sockets {
			socket.Close()
		}
		expect(ns, new(drain(ns, w).Host), report.Connects{TimedOut: waiting}, 0, 0)

		// A busy machine can make any wait longer, so each is tried until it was short enough.
		giveUp := func(after, before time.Duration, want report.Connects) {
			nstest.Eventually(ns, "a wait is short enough", func() bool {
				start := time.Now()
				socket := ns.Begin("127.0.0.1:80")
				time.Sleep(after)
				socket.Close()
				took, tally := time.Since(start), drain(ns, w).Pools[pool(ns, "127.0.0.1", "127.0.0.1:80")]
				if took >= before {
					return false
				}
				expect(ns, tally, want, 1, 0)
				onlyCalls(ns, tally)
				waited := time.Duration(tally.Waited.SumNS)
				if edge := histogram.Quantile(tally.Waited, 1); waited < after || waited > took || edge < waited || edge > 2*waited {
					ns.Errorf("waited %v of %v: %+v", after, took, tally.Waited)
				}
				return true
			})
		}
		giveUp(20*time.Millisecond, 500*time.Millisecond, report.Connects{Attempted: 1, Other: 1, Unanswered: 1})
		giveUp(0, 10*time.Millisecond, report.Connects{Attempted: 1, Other: 1, Cancelled: 1})
	})
}

func TestNoRouteNoSourceAndUnreachableAreToldApart(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.Filter("tcp dport 81 reject with icmp type host-unreachable")
		ns.Exec("ip", "route", "add", "unreachable", "198.51.100.0/24")
		ns.Exec("ip", "address", "add", "2001:db8:1::1/128", "dev", "lo", "nodad")
		w := watch(ns)
		check := func(source, destination string, errno error, want report.Connects, searches uint64) {
			ns.Helper()
			fails(ns, destination, errno)
			sample := drain(ns, w)
			sample.FindMissingSources(func(_ uint64, work func()) { work() })
			to := netip.MustParseAddrPort(destination)
			tally := sample.Pools[pool(ns, source, netip.AddrPortFrom(to.Addr().Unmap(), to.Port()).String())]
			expect(ns, tally, want, searches, 0)
			expect(ns, &sample.Host, want, searches, 0)
			onlyCalls(ns, tally)
		}
		noRoute := report.Connects{Attempted: 1, Other: 1, NoRoute: 1}
		check("127.0.0.1", "127.0.0.1:81", unix.EHOSTUNREACH, report.Connects{Attempted: 1, Other: 1, Unreachable: 1}, 1)
		check("0.0.0.0", "192.0.2.1:80", unix.ENETUNREACH, noRoute, 0)
		check("0.0.0.0", "[::ffff:192.0.2.1]:80", unix.ENETUNREACH, noRoute, 0)
		check("0.0.0.0", "198.51.100.1:80", unix.EHOSTUNREACH, noRoute, 0)
		check("::", "[2001:db8:2::1]:80", unix.ENETUNREACH, noRoute, 0)
		ns.Sysctl("net.ipv6.conf.all.disable_ipv6", "1")
		check("::", "[::1]:80", unix.EADDRNOTAVAIL, report.Connects{Attempted: 1, Other: 1, NoSource: 1}, 0)

		// Resolvers connect UDP sockets just to learn whether there is a route.
		udp := ns.Bind(unix.SOCK_DGRAM, "0.0.0.0:0")
		udp.Connect(netip.MustParseAddrPort("192.0.2.1:53"))
		udp.Close()
		expect(ns, new(drain(ns, w).Host), report.Connects{}, 0, 0)
	})
}

func TestAConnectWithNoRouteCountsOnceWhateverBecomesOfItsSocket(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		server, nowhere := ns.Listen("127.0.0.1:80"), netip.MustParseAddrPort("192.0.2.1:80")
		w := watch(ns)
		failed := func(count int) (sockets []blocking.Socket) {
			for range count {
				socket, err := blocking.Open(unix.SOCK_STREAM, nowhere.Addr())
				ns.Check(err)
				socket.Connect(nowhere)
				sockets = append(sockets, socket)
			}
			return sockets
		}
		noRoute := func(count uint64) report.Connects {
			return report.Connects{Attempted: count, Other: count, NoRoute: count}
		}

		reused := failed(1)[0]
		reused.Connect(nowhere)
		ns.Check(reused.Connect(server.Address))
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 3, Other: 2, NoRoute: 2}, 1, 1)

		kept := failed(3)
		time.Sleep(routingLimit + 20*time.Millisecond)
		expect(ns, new(drain(ns, w).Host), noRoute(3), 0, 0)
		expect(ns, new(drain(ns, w).Host), noRoute(0), 0, 0)
		for _, socket := range append(kept, failed(1500)...) { // more than fit in the map of attempts
			socket.Close()
		}
		expect(ns, new(drain(ns, w).Host), noRoute(1500), 0, 0)
		if len(w.unclosed) > 0 {
			ns.Errorf("still counted ahead: %v", w.unclosed)
		}
	})
}

func TestAClashNamesItsTupleAndASelfConnectItsPort(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		server.HoldFrom("127.0.0.2:5000", 1, blocking.ReuseAddress)
		w := watch(ns)
		if err := ns.Bind(unix.SOCK_STREAM, "127.0.0.2:5000", blocking.ReuseAddress).Connect(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			ns.Fatal(err)
		}
		sample := drain(ns, w)
		tally := sample.Destinations()[Destination{pool(ns, "::", "[::]:0").Namespace, server.Address}]
		expect(ns, tally, report.Connects{Attempted: 1, Other: 1, PortClash: 1}, 0, 0)
		if source := onlyCalls(ns, tally).ClashedOn; source.String() != "127.0.0.2:5000" {
			ns.Errorf("clashed on %v", source)
		}

		ns.PortRange(40000, 40000)
		for source, destination := range map[string]string{"127.0.0.1": "127.0.0.1:40000", "::1": "[::1]:40000"} {
			itself, err := blocking.Dial(netip.MustParseAddrPort(destination))
			ns.Check(err)
			itself.Reset()
			expect(ns, drain(ns, w).Pools[pool(ns, source, destination)], report.Connects{Attempted: 1, SelfConnected: 1}, 1, 0)
		}

		// The same port at another address is another socket.
		ns.PortRange(41000, 41100)
		ns.Listen("127.0.0.3:6000").HoldFrom("127.0.0.4:6000", 1)
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 1}, 0, 1)
	})
}

// redirect is a load balancer's connect hook, such as Cilium's: it sends every connect to port 80.
func redirect(ns *nstest.Namespace) *ebpf.Program {
	const userPort = 24 // in struct bpf_sock_addr
	program, err := ebpf.NewProgram(&ebpf.ProgramSpec{
		Type: ebpf.CGroupSockAddr, AttachType: ebpf.AttachCGroupInet4Connect, License: "MIT",
		Instructions: asm.Instructions{
			asm.Mov.Imm(asm.R2, 80), asm.HostTo(asm.BE, asm.R2, asm.Half), asm.StoreMem(asm.R1, userPort, asm.R2, asm.Word),
			asm.Mov.Imm(asm.R0, 1), asm.Return(),
		},
	})
	ns.Check(err)
	return program
}

func TestAConnectThatAnotherHookRedirectsCountsOnceWhereItWent(t *testing.T) {
	for name, exclusive := range map[string]bool{"shared": false, "exclusive": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
				ns.Listen("127.0.0.1:80")
				cgroup, err := os.Open(ns.Cgroup)
				ns.Check(err)
				defer cgroup.Close()
				balancer := link.RawAttachProgramOptions{Target: int(cgroup.Fd()), Program: redirect(ns), Attach: ebpf.AttachCGroupInet4Connect}
				var w *Watcher
				if exclusive {
					ns.Check(link.RawAttachProgram(balancer))
					w = watch(ns)
				} else {
					w, balancer.Flags = watch(ns), unix.BPF_F_ALLOW_MULTI
					ns.Check(link.RawAttachProgram(balancer))
				}
				socket, err := blocking.Dial(netip.MustParseAddrPort("127.0.0.1:8080"))
				ns.Check(err)
				socket.Reset()

				sample := drain(ns, w)
				expect(ns, sample.Pools[pool(ns, "127.0.0.1", "127.0.0.1:80")], report.Connects{Attempted: 1}, 1, 1)
				if len(sample.Pools) != 1 || (w.RoutingError() != nil) != exclusive {
					ns.Errorf("%v, and %v", sample.Pools, w.RoutingError())
				}
			})
		})
	}
}
