package connects

import (
	"errors"
	"net/netip"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestCountsAreExactOver100000ConnectsWhileBeingDrained(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40199)
		ns.Filter("tcp dport 82 drop")
		v4, v6, full := ns.Listen("127.0.0.1:80"), ns.Listen("[::1]:80"), ns.Listen("127.0.0.1:83")
		w := watch(ns)

		var work sync.WaitGroup
		work.Go(func() {
			for range 40000 {
				nstest.Release(v4.Hold(1))
			}
		})
		work.Go(func() {
			for range 40000 {
				nstest.Release(v6.HoldWith(1, func() (blocking.Socket, error) { return ns.Begin("[::1]:80"), nil }))
			}
		})
		work.Go(func() {
			for range 10000 {
				fails(ns, "127.0.0.1:81", unix.ECONNREFUSED)
			}
			for range 5000 {
				fails(ns, "192.0.2.1:80", unix.ENETUNREACH)
			}
			full.Hold(200)
			for range 4750 {
				fails(ns, "127.0.0.1:83", unix.EADDRNOTAVAIL)
			}
		})
		work.Go(func() {
			var sockets []blocking.Socket
			for range 50 {
				sockets = append(sockets, ns.Begin("127.0.0.1:82", blocking.Option{Level: unix.IPPROTO_TCP, Name: unix.TCP_USER_TIMEOUT, Value: 100}))
			}
			ns.Await(sockets...)
		})
		done := make(chan struct{})
		go func() { work.Wait(); close(done) }()

		var total Sample
		for finished := false; !finished; total.Add(drain(ns, w)) {
			select {
			case <-done:
				finished = true
			case <-time.After(10 * time.Millisecond):
			}
		}
		expect(ns, &total.Host, report.Connects{Attempted: 100000, Refused: 10000, NoPort: 4750, TimedOut: 50, Other: 5000, NoRoute: 5000, SlowSearches: 100}, 90250, 80200)
		expect(ns, total.Pools[pool(ns, "127.0.0.1", "127.0.0.1:80")], report.Connects{Attempted: 40000}, 40000, 40000)
		expect(ns, total.Pools[pool(ns, "::1", "[::1]:80")], report.Connects{Attempted: 40000}, 40000, 40000)
		expect(ns, total.Pools[pool(ns, "127.0.0.1", "127.0.0.1:81")], report.Connects{Attempted: 10000, Refused: 10000}, 10000, 0)
		expect(ns, total.Pools[pool(ns, "0.0.0.0", "192.0.2.1:80")], report.Connects{Attempted: 5000, Other: 5000, NoRoute: 5000}, 0, 0)
		expect(ns, total.Pools[pool(ns, "127.0.0.1", "127.0.0.1:82")], report.Connects{Attempted: 50, TimedOut: 50}, 50, 0)
		expect(ns, total.Pools[pool(ns, "127.0.0.1", "127.0.0.1:83")], report.Connects{Attempted: 4950, NoPort: 4750, SlowSearches: 100}, 200, 200)
		if len(total.Pools) != 6 {
			ns.Errorf("pools: %v", total.Pools)
		}
	})
}

func TestWhatTheFirstProgramMissesItsTwinCounts(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		w := watch(ns)
		ns.Check(w.links[1].Close())
		ns.Listen("127.0.0.1:80").Hold(3)
		fails(ns, "127.0.0.1:81", unix.ECONNREFUSED)
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 4, Refused: 1}, 4, 3)
	})
}

func TestIPv6AndMappedConnectsFindTheirPools(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40001, 40010) // the odd ports are the fast half
		ns.Exec("ip", "address", "add", "2001:db8:1:2:3:4:5:6/128", "dev", "lo", "nodad")
		v4, v6 := ns.Listen("127.0.0.2:80"), ns.Listen("[2001:db8:1:2:3:4:5:6]:80")
		w := watch(ns)
		v4.Hold(4)
		v4.HoldWith(6, func() (blocking.Socket, error) {
			return blocking.Dial(netip.MustParseAddrPort("[::ffff:127.0.0.2]:80"))
		})
		fails(ns, "[::ffff:127.0.0.2]:80", unix.EADDRNOTAVAIL)
		v6.Hold(10)
		fails(ns, v6.Address.String(), unix.EADDRNOTAVAIL)

		sample, want := drain(ns, w), report.Connects{Attempted: 11, NoPort: 1, SlowSearches: 5}
		expect(ns, sample.Pools[pool(ns, "127.0.0.1", "127.0.0.2:80")], want, 10, 10)
		expect(ns, sample.Pools[pool(ns, "2001:db8:1:2:3:4:5:6", v6.Address.String())], want, 10, 10)
	})
}

func TestOnlyAFailedSearchIsAWantOfPorts(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40001)
		server := ns.Listen("127.0.0.1:80")
		server.HoldFrom("127.0.0.1:5000", 1, blocking.ReuseAddress)
		again, err := blocking.Open(unix.SOCK_STREAM, server.Address.Addr())
		ns.Check(err)
		w := watch(ns)

		if err := ns.Bind(unix.SOCK_STREAM, "127.0.0.1:5000", blocking.ReuseAddress).Connect(server.Address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			ns.Fatalf("a clash on an explicit port: %v", err)
		}
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 1, Other: 1, PortClash: 1}, 0, 0)

		// After a refusal, a socket still shows the port that it had.
		again.Connect(netip.MustParseAddrPort("127.0.0.1:81"))
		server.HoldFrom("127.0.0.1:0", 2, blocking.BindNoPort)
		again.Connect(server.Address)
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 4, Refused: 1, NoPort: 1, SlowSearches: 1}, 3, 2)
	})
}

func TestSomeConnectsHaveNoSearchOrNoSlowHalf(t *testing.T) {
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) {
		ns.PortRange(40000, 40099)
		ns.Sysctl("net.ipv4.tcp_fastopen", "5") // for clients, without a cookie
		server := ns.Listen("127.0.0.1:80")
		w := watch(ns)

		nstest.Release(server.HoldFrom("127.0.0.1:0", 10))
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 10}, 0, 10)

		nstest.Release(server.HoldWith(1, func() (blocking.Socket, error) {
			socket, err := blocking.Dial(server.Address, blocking.Option{Level: unix.IPPROTO_TCP, Name: unix.TCP_FASTOPEN_CONNECT, Value: 1})
			ns.Check(err)
			_, err = unix.Write(int(socket), []byte("late"))
			return socket, err
		}))
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 1}, 0, 1)

		// Since Linux 6.8 these get odd ports too, with no slow search.
		window := uint32(40000 | 40099<<16)
		server.HoldWith(50, func() (blocking.Socket, error) {
			return blocking.Dial(server.Address, blocking.Option{Level: unix.IPPROTO_IP, Name: unix.IP_LOCAL_PORT_RANGE, Value: int(int32(window))})
		})
		expect(ns, new(drain(ns, w).Host), report.Connects{Attempted: 50}, 50, 50)
	})
}
